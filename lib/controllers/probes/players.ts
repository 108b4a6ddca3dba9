import { GameServers } from '../../api/game-server';
import { GameServerSets } from '../../api/game-server-set';
import { Label } from '../../api/game-server/keys';
import { keyOf } from '../../api/kubernetes/object';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { Pods } from '../../api/kubernetes/resources';
import { PLAYERS_ANNOTATION } from '../../api/probes/annotations';
import type { Manager } from '../../runtime/manager';
import { watchProbing } from '../../runtime/node-caches';
import type { Next } from '../../runtime/queue';
import { sameJson } from '../../support/equality';
import { playersOf } from './policy/players';
import { isServerOf } from './policy/server-pod';

const SERVER_METRICS = [
  ['count', 'shardkit_gameserver_players', 'Players on a server. Absent while unknown.'],
  ['capacity', 'shardkit_gameserver_player_capacity', 'Most players that a server takes.'],
] as const;

const SET_METRICS = [
  ['count', 'shardkit_gameserverset_players', "Players on a set's servers whose count is known."],
  ['capacity', 'shardkit_gameserverset_player_capacity', 'Capacity of those servers.'],
  ['unknown', 'shardkit_gameserverset_players_unknown_servers', 'Servers of a set whose count is unknown.'],
] as const;

/** Copies the player counts that the daemons write on pods into each GameServer's status. */
export function registerPlayers(manager: Manager): void {
  const sets = manager.watch(GameServerSets);
  const servers = manager.watch(GameServers);
  const serversOfSet = servers.index(setKeyOf);
  const pods = manager.watch(Pods, { labelSelector: Label.ownerSet });
  const countedPodsOn = pods.index(({ metadata, spec }) =>
    metadata.annotations?.[PLAYERS_ANNOTATION] ? spec?.nodeName : undefined,
  );
  // A manager that is confined to a namespace cannot see the daemons, so it trusts the pods' annotations.
  const daemons = manager.namespace ? undefined : watchProbing(manager, () => countedPodsOn.keys());

  const ifCounted = (key: string): string | undefined =>
    pods.get(key)?.metadata.annotations?.[PLAYERS_ANNOTATION] || servers.get(key)?.status?.shardkit?.players
      ? key
      : undefined;
  const controller = manager
    .control({ name: 'players', workers: 10, reconcile })
    .watches(pods, (_, key) => ifCounted(key))
    .watches(servers, (_, key) => ifCounted(key), { when: (now) => now !== undefined })
    .watches(sets, (_, key) => serversOfSet.get(key).map(({ metadata }) => ifCounted(keyOf(metadata))), {
      when: (now, before) => now !== undefined && !now.spec.shardkit?.players !== !before?.spec.shardkit?.players,
    });
  if (daemons)
    controller.watchesKeys(daemons, (node) => countedPodsOn.get(node).map(({ metadata }) => keyOf(metadata)));
  registerPlayerMetrics(manager);

  async function reconcile(key: string): Promise<Next> {
    const [server, pod] = [servers.get(key), pods.get(key)];
    const set = server && sets.get(setKeyOf(server) ?? '');
    if (!server || !set || (pod && !isServerOf(server, pod))) return { on: 'change' };
    const daemonIsReady = daemons?.runsOn(pod?.spec?.nodeName ?? '') ?? true;
    const players = set.spec.shardkit?.players && playersOf(pod, set.spec.shardkit.players, daemonIsReady);
    if (!sameJson(players, server.status?.shardkit?.players)) {
      // In a merge patch, only null removes a field.
      const { count = null, capacity = null, lastCount = null, lastAnswerTime = null } = players ?? {};
      const status = { shardkit: { players: players ? { count, capacity, lastCount, lastAnswerTime } : null } };
      await manager.kube.patchIfUnchanged(GameServers, server, { status }, { subresource: 'status' });
    }
    return { on: 'change' };
  }
}

function registerPlayerMetrics(manager: Manager): void {
  const [servers, sets] = [manager.watch(GameServers), manager.watch(GameServerSets)];
  for (const [field, name, help] of SERVER_METRICS) {
    manager.metrics.collect({ name, help, labels: ['gsName', 'gssName', 'gsNs'] }, () =>
      servers.values().flatMap(({ metadata: { name: gsName, namespace: gsNs = '', labels }, status }) => {
        const value = status?.shardkit?.players?.[field];
        return value === undefined
          ? []
          : [{ labels: { gsName, gsNs, gssName: labels?.[Label.ownerSet] ?? '' }, value }];
      }),
    );
  }
  for (const [field, name, help] of SET_METRICS) {
    manager.metrics.collect({ name, help, labels: ['gssName', 'gssNs'] }, () =>
      sets.values().flatMap(({ metadata: { name: gssName, namespace: gssNs = '' }, status }) => {
        const value = status?.shardkit?.players?.[field];
        return value === undefined ? [] : [{ labels: { gssName, gssNs }, value }];
      }),
    );
  }
}
