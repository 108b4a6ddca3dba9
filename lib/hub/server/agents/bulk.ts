import { type CommandOf, MOST_TARGETS, type Target } from '../../protocol';
import type { Caller } from '../access/access';
import type { Address, BulkResult } from '../contract';
import { Rejection } from '../http/rejection';
import { demand, type Desk } from './desk';

type Outcome = BulkResult['results'][number];
type Wanted = Address & { readonly uid?: string | undefined };

/** A command for servers, less the servers. */
export type ServerAction =
  Pick<CommandOf<'updateServers'>, 'type' | 'change' | 'confirm'> | Pick<CommandOf<'restartServers'>, 'type'>;

interface Batch extends Omit<Address, 'name'> {
  readonly members: { readonly target: Target; readonly outcome: Outcome }[];
}

/** Splits the servers by cluster and namespace. What fails for some never stops the rest. */
export async function actOnServers(
  desk: Desk,
  caller: Caller,
  servers: readonly Wanted[],
  action: ServerAction,
): Promise<BulkResult> {
  const outcomes = new Map<string, Outcome>();
  const batches: Batch[] = [];
  const results = servers.map(({ uid, ...address }) => {
    const { cluster, namespace, name } = address;
    const key = `${cluster}/${namespace}/${name}`;
    // A server that is listed twice is restarted once.
    if (outcomes.has(key)) return outcomes.get(key)!;
    const outcome: Outcome = { ...address, changed: false };
    outcomes.set(key, outcome);
    try {
      demand(caller, 'operator', address);
      const member = { target: desk.target(caller, 'servers', address, uid), outcome };
      const batch = batches.findLast((one) => one.cluster === cluster && one.namespace === namespace);
      if (batch && batch.members.length < MOST_TARGETS) batch.members.push(member);
      else batches.push({ cluster, namespace, members: [member] });
    } catch (error) {
      fail(outcome, error);
    }
    return outcome;
  });

  await Promise.all(
    batches.map(async ({ cluster, namespace, members }) => {
      try {
        const command = { ...action, namespace, servers: members.map(({ target }) => target) };
        const answer = await desk.command(caller, cluster, command);
        members.forEach(({ outcome }, index) => {
          const told = answer.outcomes[index];
          if (told?.name === outcome.name) Object.assign(outcome, told);
          else
            fail(
              outcome,
              new Rejection('Unknown', `cluster ${cluster}: its agent did not say what became of this server`),
            );
        });
      } catch (error) {
        for (const { outcome } of members) fail(outcome, error);
      }
    }),
  );
  return { results, failed: results.filter(({ error }) => error).length };
}

export async function actOnServer(
  desk: Desk,
  caller: Caller,
  server: Wanted,
  action: ServerAction,
): Promise<{ changed: boolean }> {
  const { changed, error } = (await actOnServers(desk, caller, [server], action)).results[0]!;
  if (error) throw Rejection.of(error);
  return { changed };
}

function fail(outcome: Outcome, error: unknown): void {
  if (!(error instanceof Rejection)) throw error;
  outcome.error = error.toJSON();
}
