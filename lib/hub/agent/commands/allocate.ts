import { GameServers } from '../../../api/game-server';
import { keyOf } from '../../../api/kubernetes/object';
import type { CommandOf, CommandResult } from '../../protocol';
import { expiredError, toAgentError } from '../errors';
import { type CommandContext, recordEvent } from './context';

export async function allocate(
  { namespace, request }: CommandOf<'allocate'>,
  context: CommandContext,
): Promise<CommandResult<'allocate'>> {
  const { allocator, servers } = context.cache;
  // Once this is true, the allocator stops trying servers, and releases one whose allocation cannot be reported.
  const caller = {
    get aborted(): boolean {
      return !context.isLive();
    },
  };
  const allocation = await allocator.allocate(namespace, request, caller).catch((error: unknown) => {
    const failure = toAgentError(error, true);
    throw failure.code === 'Exhausted' && caller.aborted ? expiredError() : failure;
  });
  const server = servers.get(keyOf(allocation)) ?? { metadata: allocation };
  // Not awaited, because players are waiting for the response.
  void recordEvent(context, GameServers, server, 'Allocated', `allocated it, as ${allocation.id}`);
  return allocation;
}
