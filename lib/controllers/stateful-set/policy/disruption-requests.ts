import { WANTED_FOR_ANNOTATION, type WantedFor } from '../../../api/protection';
import type { Member } from './member';
import type { PodWrite } from './pod-write';
import type { PodIndex } from './pod-index';

/**
 * What each spared pod is being waited for. Whoever protects the pod counts its time from this, so a pod that has been
 * told stays told after it loses its protection, until its turn has come or the need has passed. While a rollout
 * is `stuck`, a server that has emptied goes back on offer.
 */
export function summonses(roster: PodIndex, stuck: boolean): Map<Member, WantedFor | null> {
  const result = new Map<Member, WantedFor | null>();
  const spared = [...roster.unsettled.values()].filter((member) => member.spared);
  for (const member of [...spared, ...roster.sparedQueue, ...roster.summoned.values()]) {
    const due = purposeOf(member, roster);
    const purpose = stuck && due === 'Update' && !member.spared ? null : due;
    if (!member.terminating && (purpose || roster.summoned.has(member.ordinal))) result.set(member, purpose);
  }
  return result;
}

export function summonsWrite({ pod }: Member, purpose: WantedFor | null): PodWrite | undefined {
  if ((pod.metadata.annotations?.[WANTED_FOR_ANNOTATION] ?? null) === purpose) return undefined;
  return { to: 'pod', patch: { metadata: { annotations: { [WANTED_FOR_ANNOTATION]: purpose } } } };
}

function purposeOf(member: Member, { settings, queue, sparedQueue, outdated }: PodIndex): WantedFor | null {
  if (!member.wanted) return settings.held.has(member.ordinal) ? 'Stop' : 'ScaleDown';
  if (member.requested) return 'Restart';
  if (!member.outdated || !settings.rolling || settings.paused) return null;
  if (!settings.unordered) return member.ordinal > settings.lastOldOrdinal ? 'Update' : null;
  // Pods that are not spared go first, so a partition is filled from those that are.
  const place = member.spared ? queue.size + sparedQueue.indexOf(member) : queue.indexOf(member);
  return place < outdated - settings.partition ? 'Update' : null;
}
