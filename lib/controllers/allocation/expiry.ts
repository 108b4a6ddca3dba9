import { ALLOCATION_ANNOTATION, allocationOn, liveAllocationOn } from '../../api/allocation';
import { GameServers } from '../../api/game-server';
import { GameServerSets } from '../../api/game-server-set';
import { setKeyOf } from '../../api/kubernetes/ownership';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { sameJson } from '../../support/equality';
import { takenSeatsOf, withoutExpiredJoins } from './policy/lobby';
import { expiryActionOf } from './policy/record';

/** Releases allocations and seats that nobody took in time, and removes the record from servers that were set back to None. */
export function registerAllocationExpiry(manager: Manager): void {
  const { kube, clock } = manager;
  const servers = manager.watch(GameServers);
  const sets = manager.watch(GameServerSets);
  const events = manager.events('allocation-controller');

  const reconcile = async (key: string): Promise<Next> => {
    const server = servers.get(key);
    const set = server && sets.get(setKeyOf(server) ?? '');
    if (!server || !set) return { on: 'change' };
    const { gameServerTemplate, shardkit } = set.spec;
    const nowMs = clock.now();
    const record = liveAllocationOn(server);
    if (record?.joined) {
      const settled = withoutExpiredJoins(set.spec, server, nowMs);
      if (!sameJson(allocationOn(settled), record)) {
        await kube.replace(GameServers, { metadata: settled.metadata, spec: settled.spec });
        return { on: 'change' };
      }
    }
    const due = expiryActionOf(server, {
      template: gameServerTemplate?.metadata,
      countsPlayers: !!shardkit?.players,
      takenSeats: takenSeatsOf(set.spec, server),
      nowMs,
    });
    if (!due || 'atMs' in due) {
      const joinsEndMs = (record?.joins ?? []).map(({ expires = '' }) => Date.parse(expires));
      const atMs = Math.min(due?.atMs ?? Infinity, ...joinsEndMs.filter((endMs) => endMs > nowMs));
      return atMs < Infinity ? { on: 'timer', afterMs: atMs - nowMs } : { on: 'change' };
    }
    await kube.patchIfUnchanged(GameServers, server, due.patch);
    if (due.expired)
      events.normal(GameServers, server, 'AllocationExpired', 'nobody joined in time, so the server is idle again');
    return { on: 'change' };
  };
  manager
    .control({ name: 'allocation-upkeep', workers: 4, reconcile })
    .for(servers, { when: (now) => !!now?.metadata.annotations?.[ALLOCATION_ANNOTATION] });
}
