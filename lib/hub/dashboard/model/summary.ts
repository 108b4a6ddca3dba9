import type { GameSet, Server } from '../../server/contract';
import { counted, figure, sum } from './format';

type Tone = 'neutral' | 'good' | 'moving' | 'warning' | 'bad';

/** The one word for a set. */
export function markOf(set: GameSet): { label: string; tone: Tone; icon?: 'stop' | 'pause' | 'up' } {
  if (set.state === 'stalled') return { label: 'Stalled', tone: 'bad' };
  if (set.stopped) return { label: 'Stopped', tone: 'neutral', icon: 'stop' };
  if (set.paused) return { label: 'Paused', tone: 'warning', icon: 'pause' };
  const outdated = set.rolledOut ? 0 : set.currentReplicas - set.updatedReplicas;
  if (outdated > 0 && outdated <= set.partition) return { label: 'Canary', tone: 'moving', icon: 'pause' };
  if (outdated > 0) return { label: 'Rolling out', tone: 'moving', icon: 'up' };
  return set.state === 'ready' ? { label: 'Ready', tone: 'good' } : { label: 'In progress', tone: 'moving' };
}

/** `12/16`, or undefined while the count is unknown. */
export function occupancy({ players, capacity }: Server): string | undefined {
  return players === undefined ? undefined : `${figure(players)}${capacity ? `/${figure(capacity)}` : ''}`;
}

/** The players of many servers. Where none is counted, that is not the same as none playing. */
export function audience(servers: readonly Server[]): { value: string; note: string; known: boolean } {
  // A server with no pod has no players, which does not show that its set counts them.
  const counting = servers.filter(({ players, state }) => players || (players === 0 && state === 'Ready'));
  const unknown = servers.filter(({ players, state }) => players === undefined && state === 'Ready').length;
  if (counting.length === 0) return { value: '–', note: unknown ? 'not counted' : 'no server is ready', known: false };
  const places = sum(counting, ({ capacity }) => capacity);
  const notes = [places && `of ${figure(places)} places`, unknown && `unknown on ${counted(unknown, 'server')}`];
  return {
    value: figure(sum(counting, ({ players }) => players)),
    note: notes.filter(Boolean).join(' · ') || 'playing now',
    known: true,
  };
}
