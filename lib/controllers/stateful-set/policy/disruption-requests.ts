import { WANTED_FOR_ANNOTATION, type WantedFor } from '../../../api/protection';
import type { Member } from './replica';
import type { PodWrite } from './pod-write';
import type { PodIndex } from './pod-index';

/**
 * The disruption that waits for each protected pod. The protection deadline runs from this request, so the request
 * stays after the pod loses its protection, until the pod is disrupted or no longer needs to be. While a rollout is
 * `stuck`, the request is withdrawn from a server that has emptied, so that it can be allocated again.
 */
export function summonses(roster: PodIndex, stuck: boolean): Map<Member, WantedFor | null> {
  const result = new Map<Member, WantedFor | null>();
  const protectedReplicas = [...roster.unsettled.values()].filter((member) => member.spared);
  for (const member of [...protectedReplicas, ...roster.sparedQueue, ...roster.summoned.values()]) {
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
  // Unprotected pods are updated first, so the partition is filled from the protected ones.
  const place = member.spared ? queue.size + sparedQueue.indexOf(member) : queue.indexOf(member);
  return place < outdated - settings.partition ? 'Update' : null;
}
