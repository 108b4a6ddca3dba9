import type { StorageClass } from 'kubernetes-types/storage/v1';
import { Claims, StorageClasses } from '../../api/kubernetes/resources';
import { hasCode } from '../../runtime/kube/error';
import { messageOf } from '../../runtime/log';
import type { StatefulSetContext } from './context';
import { cannotGrow, expansionObstacle, type SizeMismatch, storageClassOf } from './policy/claim-size';
import type { PodIndex } from './policy/pod-index';
import { SlowStartBackoff } from './slow-start-backoff';

/** StorageClasses are not watched, so a change to `allowVolumeExpansion` is noticed within this time. */
const REREAD_CLASSES_MS = 15_000;

/** Grows a set's claims. It has its own backoff, so that a claim which cannot grow holds back no pod. */
export class Resizer {
  private readonly backoff = new SlowStartBackoff();
  private readonly classes = new Map<string, StorageClass | undefined>();
  private rereadAtMs = 0;
  /** The last refusal of each claim that is still too small, by its UID. */
  private refusals = new Map<string, SizeMismatch>();

  get nextTryMs(): number | undefined {
    return this.backoff.nextTryMs ?? (this.refusals.size > 0 ? this.rereadAtMs : undefined);
  }

  /** The set's size mismatches. Where an expansion was refused, the refusal replaces the mismatch. */
  mismatchesOf({ sizeMismatches }: PodIndex): SizeMismatch[] {
    return [...sizeMismatches.values()]
      .flat()
      .map((one) => (one.reason === 'TooSmall' && this.refusals.get(one.claim.metadata.uid)) || one);
  }

  async grow(
    podIndex: PodIndex,
    pass: { nowMs: number; limit: number },
    { kube, limiter }: StatefulSetContext,
  ): Promise<void> {
    if (pass.nowMs >= this.rereadAtMs) {
      this.classes.clear();
      this.rereadAtMs = pass.nowMs + REREAD_CLASSES_MS;
    }
    // The backoff identifies a job by one number, and an ordinal may have several claims.
    const perOrdinal = podIndex.settings.claimTemplates.length;
    const all = [...podIndex.sizeMismatches].flatMap(([id, own]) =>
      own.flatMap((one, index) => (one.reason === 'TooSmall' ? { ...one, ordinal: id * perOrdinal + index } : [])),
    );
    const refusals = new Map<string, SizeMismatch>();
    const jobs: typeof all = [];
    for (const small of all) {
      const name = storageClassOf(small.claim) ?? '';
      if (name && !this.classes.has(name)) {
        // If the class cannot be read, try the expansion and let the API server decide, so that the status is not
        // delayed.
        const unknown = { provisioner: '', allowVolumeExpansion: true };
        this.classes.set(name, await kube.get(StorageClasses, { name }).catch(() => unknown));
      }
      const obstacle = expansionObstacle(small, this.classes.get(name));
      const refusal = obstacle ?? this.refusals.get(small.claim.metadata.uid);
      if (refusal && (obstacle || refusal.reason === 'ExpansionRefused'))
        refusals.set(small.claim.metadata.uid, refusal);
      if (!obstacle) jobs.push(small);
    }
    await this.backoff.attempt(jobs, pass, async (small) => {
      const { claim, size: storage } = small;
      try {
        await limiter.run(() =>
          kube.patchIfUnchanged(Claims, claim, { spec: { resources: { requests: { storage } } } }),
        );
        return undefined;
      } catch (error) {
        if (hasCode(error, 404, 409)) return undefined;
        const refusal = cannotGrow(small, 'ExpansionRefused', messageOf(error));
        refusals.set(claim.metadata.uid, refusal);
        return { state: 'stalled', ...refusal };
      }
    });
    this.refusals = refusals;
  }
}
