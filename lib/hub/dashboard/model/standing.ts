import type { ServerView } from '../../protocol';

/** What a glance should tell of a server, from its state, its opsState and its players. Each has its own icon. */
export const STANDINGS = {
  busy: { label: 'In use', tone: 'busy', icon: 'player' },
  idle: { label: 'Idle', tone: 'good', icon: 'check' },
  starting: { label: 'Not ready', tone: 'moving', icon: 'clock' },
  updating: { label: 'Updating', tone: 'moving', icon: 'up' },
  maintenance: { label: 'Maintenance', tone: 'warning', icon: 'sliders' },
  trouble: { label: 'In trouble', tone: 'bad', icon: 'alert' },
  leaving: { label: 'Leaving', tone: 'neutral', icon: 'cross' },
  stopped: { label: 'Stopped', tone: 'neutral', icon: 'stop' },
} as const;
export type Standing = keyof typeof STANDINGS;
export const STANDING_ORDER = Object.keys(STANDINGS) as Standing[];

type Seen = Pick<ServerView, 'state' | 'opsState' | 'players' | 'problem'>;

export function standingOf({ state, opsState, players, problem }: Seen): Standing {
  if (state === 'Stopped') return 'stopped';
  if (problem !== undefined || state === 'Crash' || state === 'Unknown') return 'trouble';
  if (state === 'PreDelete' || state === 'Deleting' || opsState === 'Kill') return 'leaving';
  if (state === 'PreUpdate' || state === 'Updating') return 'updating';
  if (opsState === 'Maintaining') return 'maintenance';
  if (state !== 'Ready') return 'starting';
  return opsState === 'Allocated' || players ? 'busy' : 'idle';
}

export interface Share {
  readonly standing: Standing;
  readonly count: number;
}

/** The standings that occur, in their fixed order. */
export function sharesOf(servers: readonly { standing: Standing }[]): Share[] {
  const counts = new Map<Standing, number>();
  for (const { standing } of servers) counts.set(standing, (counts.get(standing) ?? 0) + 1);
  return STANDING_ORDER.map((standing) => ({ standing, count: counts.get(standing) ?? 0 })).filter(
    ({ count }) => count,
  );
}
