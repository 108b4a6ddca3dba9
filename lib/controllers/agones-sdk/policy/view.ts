import type { Node, Pod } from 'kubernetes-types/core/v1';
import { gameStartOf, readyTimeOf, sdkSettingsOn, sdkStateOf } from '../../../api/agones-sdk/pod';
import { type AgonesState, FLEET_LABEL, LAST_ALLOCATED, type ServerView } from '../../../api/agones-sdk/protocol';
import { HEALTH_DEFAULTS } from '../../../api/agones-sdk/schema';
import { liveAllocationOn } from '../../../api/allocation';
import { hasMatchEnded } from '../../../api/allocation/match';
import type { GameServer } from '../../../api/game-server';
import type { GameServerSetSpec } from '../../../api/game-server-set';
import { Annotation, Label, SYNC_PREFIX } from '../../../api/game-server/keys';
import type { Stored } from '../../../api/kubernetes/object';
import { lobbyOf } from '../../../api/lobby';
import { DRAIN_ANNOTATION } from '../../../api/protection';
import { sdkPortsOf } from './ports';

/** A game with the SDK, and the objects that describe it. */
export interface SdkGame {
  readonly server: Stored<GameServer>;
  readonly pod: Stored<Pod>;
  /** That of its set, unless the set has gone. */
  readonly spec: GameServerSetSpec;
}

export function viewOf({ server, pod, spec }: SdkGame, node: Node | undefined): ServerView {
  const { name, namespace = '', resourceVersion, generation = 0, labels, annotations } = server.metadata;
  const { uid, creationTimestamp, deletionTimestamp } = pod.metadata;
  const { session, sequence } = sdkStateOf(server, pod) ?? {};
  const [external] = server.status?.networkStatus?.externalAddresses ?? [];
  const hasNetwork = !!pod.metadata.annotations?.[Annotation.networkType];
  const [lastAllocated, drain] = [lastAllocatedOf(server, pod), pod.metadata.annotations?.[DRAIN_ANNOTATION]];
  return {
    ...{ name, namespace, uid, resourceVersion, generation, session, sequence },
    creationTime: creationTimestamp,
    deletionTime: deletionTimestamp,
    labels: { [FLEET_LABEL]: labels?.[Label.ownerSet] ?? '', ...shownToGame(labels) },
    annotations: {
      ...shownToGame(annotations),
      ...(lastAllocated && { [LAST_ALLOCATED]: lastAllocated.replace('Z', '000000Z') }),
      ...(drain && { [DRAIN_ANNOTATION]: drain }),
    },
    state: agonesStateOf(server, pod),
    address: (hasNetwork ? external?.ip || external?.endPoint : pod.status?.podIP) ?? '',
    addresses: [
      ...(node?.status?.addresses ?? []),
      ...(pod.status?.podIPs ?? []).map(({ ip = '' }) => ({ type: 'PodIP', address: ip })),
    ],
    ports: sdkPortsOf(pod, server),
    ...lobbyOf(spec.shardkit, server.spec.shardkit),
    health: { ...HEALTH_DEFAULTS, ...sdkSettingsOn(pod).health },
    gameStart: gameStartOf(pod),
    allocation: allocationSeenAs(server),
  };
}

/** Leaves out the controllers' own keys. An allocation's keys lose their prefix, and win over the template's. */
function shownToGame(entries: Readonly<Record<string, string>> = {}): Record<string, string> {
  const all = Object.entries(entries).filter(([key]) => !/^(shardkit\.dev|game\.kruise\.io)\//.test(key));
  const synced = all.filter(([key]) => key.startsWith(SYNC_PREFIX));
  return Object.fromEntries([
    ...all.filter((entry) => !synced.includes(entry)),
    ...synced.map(([key, value]) => [key.slice(SYNC_PREFIX.length), value] as const),
  ]);
}

function agonesStateOf(server: GameServer, pod: Pod): AgonesState {
  const { opsState } = server.spec;
  const { ended } = sdkStateOf(server, pod) ?? {};
  if (ended) return ended === 'Unhealthy' ? ended : 'Shutdown';
  if (pod.metadata?.deletionTimestamp || opsState === 'Kill' || hasMatchEnded(pod)) return 'Shutdown';
  if (opsState === 'Allocated' || liveAllocationOn(server)) return 'Allocated';
  if (!readyTimeOf(server, pod)) return 'Scheduled';
  return opsState === 'Reserved' ? 'Reserved' : 'Ready';
}

/** Games tell one allocation from the next by this time. */
export function lastAllocatedOf(server: GameServer, pod: Pod): string | undefined {
  const record = liveAllocationOn(server);
  const times = [record?.time, record?.joined, sdkStateOf(server, pod)?.lastAllocated];
  return times.filter(Boolean).sort().at(-1);
}

/** Names the latest allocation or join that somebody other than the game made. Empty if there is none. */
export function allocationSeenAs(server: GameServer): string {
  const record = liveAllocationOn(server);
  if (record?.joined) return `${record.id} ${record.joined}`;
  if (record && !record.scripted) return record.byGame ? '' : record.id;
  return (record ?? server.spec.opsState === 'Allocated') ? 'scripted' : '';
}
