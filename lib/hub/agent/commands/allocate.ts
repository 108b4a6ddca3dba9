import { GameServers } from '../../../api/game-server/schema';
import { keyOf } from '../../../api/kubernetes/object';
import type { CommandOf, CommandResult } from '../../protocol';
import { expired, refusalOf } from '../refusals';
import { type Errand, record } from './errand';

export async function allocate(
  { namespace, request }: CommandOf<'allocate'>,
  errand: Errand,
): Promise<CommandResult<'allocate'>> {
  const { allocator, servers } = errand.territory;
  // The allocator tries no further server once this is set, and gives back one that nobody could learn of.
  const caller = {
    get aborted(): boolean {
      return !errand.isLive();
    },
  };
  const allocation = await allocator.allocate(namespace, request, caller).catch((error: unknown) => {
    const refusal = refusalOf(error, true);
    throw refusal.code === 'Exhausted' && caller.aborted ? expired() : refusal;
  });
  const server = servers.get(keyOf(allocation)) ?? { metadata: allocation };
  // Players are waiting for the answer.
  void record(errand, GameServers, server, 'Allocated', `allocated it, as ${allocation.id}`);
  return allocation;
}
