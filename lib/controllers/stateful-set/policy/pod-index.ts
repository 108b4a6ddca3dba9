import { IdSet } from '../../../support/id-set';
import { Annotation } from '../../../api/game-server/keys';
import { matchOn } from '../../../api/allocation/match';
import { WANTED_FOR_ANNOTATION } from '../../../api/protection';
import { isTooSmall, mismatchOf } from '../../../api/pod-template/claims';
import { type SizeMismatch, sizeMismatchesOf } from './claim-size';
import { correctedOwners, hasCapacity } from './claims';
import { KEEP, nextWrite } from './lifecycle';
import { byRank, isCrashing, isUnavailable, type Member, memberOf, type Slot } from './replica';
import type { History } from './revisions';
import type { Settings } from './settings';
import { SortedList } from '../../../support/sorted-list';

/**
 * A set's pods and claims for one spec and revision history, classified as each changes. A pod that is available and
 * needs no write is only counted, so the cost of a decision depends on the pods in flux and not on the size of the set.
 */
export class PodIndex {
  private readonly slots = new Map<number, Slot | Member>();
  /** Ordinals that should have a pod and have none. */
  readonly missing: SortedList<number>;
  /** Replicas that are surplus, unavailable or due for a write, by ordinal. */
  readonly unsettled = new Map<number, Member>();
  /** Outdated replicas that are not protected, in update order. */
  readonly queue = new SortedList<Member>(byRank);
  /** Outdated replicas that are protected, in update order. */
  readonly sparedQueue = new SortedList<Member>(byRank);
  /** Replicas whose pod is annotated with a disruption request, by ordinal. */
  readonly summoned = new Map<number, Member>();
  /** Ordinals with a claim that has the wrong owners, or that a pending pod lacks. */
  readonly untidy = new Map<number, Slot>();
  /** Claims that do not have their template's size, by ordinal. */
  readonly missized = new Map<number, SizeMismatch[]>();
  /** The number of pods on each revision. */
  readonly pods = new Map<string, number>();
  /** The status counts for each claim template. */
  readonly claims: { compatibleReplicas: number; compatibleReadyReplicas: number }[];
  /** The number of outdated replicas, protected ones included. */
  outdated = 0;
  /** The number of outdated replicas that have a stale file. */
  withStaleFiles = 0;
  updated = 0;
  /**
   * Ordinals that were outdated, and whose updated pod has not yet become available and stayed up. They are stored in
   * the status, since nothing else distinguishes a pod that a rollout created from one of a first start or a scale-up.
   */
  readonly pending: Set<number>;
  private readonly keepsPending: boolean;
  /** Ordinals whose last pod was on an old revision when its match ended. */
  readonly endedOld = new Set<number>();

  constructor(
    readonly settings: Settings,
    readonly history: History,
  ) {
    this.missing = new SortedList((a, b) => a - b, [...settings.running]);
    this.keepsPending = settings.rolling && (settings.minUptimeMs > 0 || settings.files.length > 0);
    const noted = IdSet.of(this.keepsPending ? settings.set.status?.shardkit?.pendingOrdinals : []);
    this.pending = new Set(noted.intersection(settings.running));
    this.claims = settings.claimTemplates.map(() => ({ compatibleReplicas: 0, compatibleReadyReplicas: 0 }));
  }

  slot(ordinal: number): Slot {
    return this.slots.get(ordinal) ?? { ordinal, claims: [] };
  }

  /** The replica of an ordinal, if it has a pod. */
 replica(ordinal: number): Member | undefined {
    const slot = this.slots.get(ordinal);
    return slot && isMember(slot) ? slot : undefined;
  }

  /** Replaces what is known about an ordinal. */
  put(slot: Slot, nowMs: number): void {
    const { ordinal, pod, claims } = slot;
    const { settings } = this;
    const before = this.slots.get(ordinal);
    if (before && isMember(before)) this.count(before, -1);
    this.slots.delete(ordinal);
    this.unsettled.delete(ordinal);
    this.untidy.delete(ordinal);

    if (pod) {
      const member = memberOf(slot, pod, settings, this.history);
      this.slots.set(ordinal, member);
      this.missing.delete(ordinal);
      this.count(member, 1);
      this.endedOld[matchOn(pod) === 'Ended' && !member.updated ? 'add' : 'delete'](ordinal);
      if (this.keepsPending && member.wanted && !member.updated) this.pending.add(ordinal);
      this.unsettled.set(ordinal, member);
      this.settle(member, nowMs);
    } else {
      if (claims.some(Boolean)) this.slots.set(ordinal, slot);
      if (settings.running.has(ordinal)) this.missing.add(ordinal);
    }
    const misowned = claims.some((claim) => claim && correctedOwners(claim, slot, settings));
    if (misowned || lackedClaims(slot, settings).length > 0) this.untidy.set(ordinal, slot);
    const mismatches = sizeMismatchesOf(slot, settings);
    if (mismatches.length > 0) this.missized.set(ordinal, mismatches);
    else this.missized.delete(ordinal);
  }

  /** Settles the replicas that were waiting only for time to pass. */
  advance(nowMs: number): void {
    for (const member of this.unsettled.values()) this.settle(member, nowMs);
  }

  /** Whether the rollout has updated this replica, and has not yet seen it stay up. */
  isOnTrial(member: Member, nowMs: number): boolean {
    return member.updated && this.pending.has(member.ordinal) && !isStable(member, nowMs);
  }

  /**
   * Whether some updated pod has stayed up. Pods with pinned images are skipped, since they do not run the set's image.
   */
  hasStablePod(nowMs: number): boolean {
    for (const slot of this.slots.values()) {
      if (!isMember(slot) || slot.pod.metadata.annotations?.[Annotation.pinnedImages]) continue;
      if (slot.updated && isStable(slot, nowMs)) return true;
    }
    return false;
  }

  private settle(member: Member, nowMs: number): void {
    if (member.updated && isStable(member, nowMs)) this.pending.delete(member.ordinal);
    if (this.isSettled(member, nowMs)) this.unsettled.delete(member.ordinal);
  }

  private isSettled(member: Member, nowMs: number): boolean {
    if (!member.wanted || member.requested || member.underWay || isUnavailable(member, nowMs)) return false;
    if (member.unrecorded || this.isOnTrial(member, nowMs) || isCrashing(member, nowMs)) return false;
    return !nextWrite(member, KEEP, this.settings, nowMs);
  }

  private count(member: Member, step: 1 | -1): void {
    const pods = (this.pods.get(member.revision) ?? 0) + step;
    if (pods > 0) this.pods.set(member.revision, pods);
    else this.pods.delete(member.revision);

    if (member.updated) this.updated += step;
    if (member.outdated) this.outdated += step;
    if (member.outdated && member.staleFiles.length > 0) this.withStaleFiles += step;
    if (member.outdated) (member.spared ? this.sparedQueue : this.queue)[step > 0 ? 'add' : 'delete'](member);
    if (step < 0) this.summoned.delete(member.ordinal);
    else if (member.pod.metadata.annotations?.[WANTED_FOR_ANNOTATION] !== undefined)
      this.summoned.set(member.ordinal, member);

    this.settings.claimTemplates.forEach((template, index) => {
      const claim = member.claims[index];
      if (!claim || mismatchOf(claim, template) || isTooSmall(claim, template)) return;
      this.claims[index]!.compatibleReplicas += step;
      if (hasCapacity(claim)) this.claims[index]!.compatibleReadyReplicas += step;
    });
  }
}

/** The indexes of the claim templates whose claims a pending pod needs and that do not exist. */
export function lackedClaims({ ordinal, pod, claims }: Slot, { claimTemplates, running }: Settings): number[] {
  if (pod?.status?.phase !== 'Pending' || pod.metadata.deletionTimestamp || !running.has(ordinal)) return [];
  return claimTemplates.flatMap((_, index) => (claims[index] ? [] : [index]));
}

function isStable(member: Member, nowMs: number): boolean {
  return !isUnavailable(member, nowMs) && nowMs >= member.stableAtMs;
}

function isMember(slot: Slot): slot is Member {
  return slot.pod !== undefined;
}
