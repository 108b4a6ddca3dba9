import { type GameServer, GameServers } from '../../api/game-server';
import { GameServerSets } from '../../api/game-server-set';
import { Label } from '../../api/game-server/keys';
import type { Stored } from '../../api/kubernetes/object';
import type { Manager } from '../../runtime/manager';
import { priorityOf } from '../game-server-set/policy/removal-order';

const SET_COUNTS = {
  current: 'currentReplicas',
  ready: 'readyReplicas',
  available: 'availableReplicas',
  maintaining: 'maintainingReplicas',
  waitToBeDeleted: 'waitToBeDeletedReplicas',
} as const;

const setOf = ({ metadata }: Stored<GameServer>): string => metadata.labels?.[Label.ownerSet] ?? '';
const named = ({ metadata }: Stored<GameServer>): { gsName: string; gsNs: string } => ({
  gsName: metadata.name,
  gsNs: metadata.namespace ?? '',
});

/** OpenKruiseGame's metrics. The gauges are computed from the caches at each scrape, so they cannot drift. */
export function registerGameMetrics(manager: Manager): void {
  const { metrics } = manager;
  const servers = manager.watch(GameServers);
  const sets = manager.watch(GameServerSets);

  let seen = 0;
  const states = new Set<string>();
  servers.onChange((now, before) => {
    if (now && now.metadata.uid !== before?.metadata.uid) seen++;
    if (now) states.add(now.status?.currentState ?? '');
  });
  metrics.collect(
    { name: 'okg_gameservers_total', help: 'Servers seen since the process started.', type: 'counter' },
    () => [{ value: seen }],
  );
  metrics.collect({ name: 'okg_gameservers_state_count', help: 'Servers in each state.', labels: ['state'] }, () => [
    ...Array.from(states, (state) => ({ labels: { state }, value: 0 })),
    ...servers.values().map(({ status }) => ({ labels: { state: status?.currentState ?? '' }, value: 1 })),
  ]);
  metrics.collect(
    {
      name: 'okg_gameservers_opsState_count',
      help: 'Servers of each set in each opsState.',
      labels: ['opsState', 'gssName', 'namespace'],
    },
    () =>
      servers.values().map((server) => ({
        labels: { opsState: server.spec.opsState ?? '', gssName: setOf(server), namespace: named(server).gsNs },
        value: 1,
      })),
  );
  metrics.collect(
    {
      name: 'okg_gameserversets_replicas_count',
      help: "The counts in each set's status.",
      labels: ['gssName', 'gssNs', 'gsStatus'],
    },
    () =>
      sets.values().flatMap(({ metadata: { name, namespace = '' }, status }) =>
        Object.entries(SET_COUNTS).map(([gsStatus, field]) => ({
          labels: { gssName: name, gssNs: namespace, gsStatus },
          value: status?.[field] ?? 0,
        })),
      ),
  );

  for (const kind of ['deletion', 'update'] as const) {
    metrics.collect(
      {
        name: `okg_gameserver_${kind}_priority`,
        help: `The ${kind} priority of each server.`,
        labels: ['gsName', 'gsNs'],
      },
      () =>
        servers
          .values()
          .map((server) => ({ labels: named(server), value: priorityOf(server.status?.[`${kind}Priority`]) })),
    );
  }
  const durations = [
    { name: 'okg_gameserver_ready_duration_seconds', field: 'readyTime', subject: 'it' },
    { name: 'okg_gameserver_network_ready_duration_seconds', field: 'networkReadyTime', subject: 'its network' },
  ] as const;
  for (const { name, field, subject } of durations) {
    const help = `The age of each server's pod when ${subject} first turned Ready.`;
    metrics.collect({ name, help, labels: ['gsName', 'gsNs', 'gssName'] }, () =>
      servers.values().flatMap((server) => {
        const startup = server.status?.shardkit?.startup;
        if (!startup?.[field]) return [];
        const seconds = (Date.parse(startup[field]) - Date.parse(startup.podCreationTime)) / 1000;
        return [{ labels: { ...named(server), gssName: setOf(server) }, value: Math.max(0, seconds) }];
      }),
    );
  }
}
