import { inRemovalOrder, type RemovalCandidate } from '../../../controllers/game-server-set/policy/removal-order';
import type { ServerView, SetView } from '../../protocol';
import { counted, formatNumber, sum } from './format';

type ServerUsage = Pick<ServerView, 'state' | 'opsState' | 'players'>;

export interface PlayerImpact {
  /** Nobody is known or suspected to be playing. */
  readonly harmless: boolean;
  readonly text: string;
}

const playersOn = ({ state, players }: ServerUsage): number | undefined => (state === 'Stopped' ? 0 : players);

function describePlayers(players: number, unknown: number, servers: number): string {
  if (unknown === 0) return `This affects ${players ? counted(players, 'player') : 'no players'}.`;
  if (unknown === servers) return 'The number of players that this affects is unknown.';
  const gap = `count is unknown on ${counted(unknown, 'server')}.`;
  return players
    ? `This affects at least ${counted(players, 'player')}. The ${gap}`
    : `No players are counted, but the ${gap}`;
}

/** How many players an action affects. A count that is not `current`, such as a stale cluster's, counts as unknown. */
export function impactOn<T extends ServerUsage>(servers: readonly T[], current: (server: T) => boolean): PlayerImpact {
  const known = servers.filter((server) => current(server) && playersOn(server) !== undefined);
  const players = sum(known, playersOn);
  const text = describePlayers(players, servers.length - known.length, servers.length);
  const awaited = known.filter(({ opsState, players }) => opsState === 'Allocated' && !players).length;
  if (awaited === 0) return { harmless: players === 0 && known.length === servers.length, text };
  const subject =
    servers.length === 1 ? 'The server is' : `${formatNumber(awaited)} of the servers ${awaited === 1 ? 'is' : 'are'}`;
  return { harmless: false, text: `${text} ${subject} allocated and empty, so players may be on their way.` };
}

type Removable = ServerUsage &
  Pick<ServerView, 'id' | 'deletionPriority'> &
  Partial<Pick<ServerView, 'networkDisabled' | 'node' | 'drain'>>;
const PODS: Partial<Record<ServerView['state'], RemovalCandidate['pod']>> = {
  Deleting: 'terminating',
  PreDelete: 'draining',
};

/** The servers that a scale-down would remove now, in the controller's own removal order. */
export function removedBy<T extends Removable>(
  replicas: number,
  servers: readonly T[],
  set: Pick<SetView, 'protection' | 'autoscaling' | 'packed'>,
): T[] {
  const member = ({
    id,
    state,
    opsState,
    deletionPriority,
    players,
    networkDisabled,
    drain,
    node,
  }: T): RemovalCandidate => ({
    id,
    pod: PODS[state] ?? 'running',
    spec: { opsState, deletionPriority },
    inUse: set.autoscaling
      ? Boolean(players || networkDisabled || drain) || opsState !== 'None'
      : set.protection && Boolean(players),
    held: state === 'Stopped',
    ...(set.packed && { spare: state !== 'Ready', node }),
  });
  return inRemovalOrder(servers.map((server) => ({ ...member(server), server })))
    .slice(0, Math.max(0, servers.length - replicas))
    .map(({ server }) => server);
}
