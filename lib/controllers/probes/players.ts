import { Pods } from '../../api/kubernetes/resources';
import { sameJson } from '../../support/equality';
import { Label } from '../../api/game-server/keys';
import { GameServers } from '../../api/game-server/schema';
import { GameServerSets } from '../../api/game-server-set/schema';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { PLAYERS_ANNOTATION } from '../../api/probes/annotations';
import { keyOf, type Ref } from '../../api/kubernetes/object';
import { playersOf } from './policy/players';
import { isServerOf } from './policy/server-pod';
import type { Manager } from '../../runtime/manager';
import { watchDaemons } from '../../runtime/node-view';
import type { Next } from '../../runtime/queue';
import { registerPlayerMetrics } from './player-metrics';

/** Copies the counts that the daemons leave on pods into the servers' status. */
export function registerPlayers(manager: Manager): void {
  const sets = manager.watch(GameServerSets);
  const servers = manager.watch(GameServers);
  const serversOfSet = servers.index(setKeyOf);
  const pods = manager.watch(Pods, { labelSelector: Label.ownerSet });
  // A manager that is confined to a namespace cannot see the daemons, and takes the pods' word.
  const daemons = manager.namespace ? undefined : watchDaemons(manager);
  const counted = pods.index(({ metadata, spec }) =>
    metadata.annotations?.[PLAYERS_ANNOTATION] ? spec?.nodeName : undefined,
  );
  const queue = manager.control({ name: 'players', workers: 10, reconcile });

  const wake = ({ metadata }: { metadata: Ref }): void => {
    const key = keyOf(metadata);
    if (pods.get(key)?.metadata.annotations?.[PLAYERS_ANNOTATION] || servers.get(key)?.status?.shardkit?.players)
      queue.add(key);
  };
  pods.onChange((now, before) => wake((now ?? before)!));
  servers.onChange((now) => now && wake(now));
  daemons?.onChange((node) => counted.get(node).forEach(wake));
  sets.onChange((now, before) => {
    if (!now || !now.spec.shardkit?.players === !before?.spec.shardkit?.players) return;
    serversOfSet.get(keyOf(now.metadata)).forEach(wake);
  });
  registerPlayerMetrics(manager);

  async function reconcile(key: string): Promise<Next> {
    const [server, pod] = [servers.get(key), pods.get(key)];
    const set = server && sets.get(setKeyOf(server) ?? '');
    if (!server || !set || (pod && !isServerOf(server, pod))) return { on: 'change' };
    const isCounted = daemons?.runsOn(pod?.spec?.nodeName ?? '') ?? true;
    const players = set.spec.shardkit?.players && playersOf(pod, set.spec.shardkit.players, isCounted);
    if (!sameJson(players, server.status?.shardkit?.players)) {
      // In a merge patch, only null takes a field away.
      const { count = null, capacity = null, lastCount = null, lastAnswerTime = null } = players ?? {};
      const status = { shardkit: { players: players ? { count, capacity, lastCount, lastAnswerTime } : null } };
      await manager.kube.patchIfUnchanged(GameServers, server, { status }, { subresource: 'status' });
    }
    return { on: 'change' };
  }
}
