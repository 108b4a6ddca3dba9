import type { StorageClass } from 'kubernetes-types/storage/v1';
import { Claims, StorageClasses } from '../../api/kubernetes/resources';
import { cannotGrow, expansionObstacle, type SizeMismatch, storageClassOf } from './policy/claim-size';
import type { PodIndex } from './policy/pod-index';
import { hasCode } from '../../runtime/kube/error';
import { messageOf } from '../../runtime/log';
import type { Context } from './context';
import { Setbacks } from './slow-start-backoff';

/** Classes are not watched, so one that begins to allow expansion is noticed this much later. */
const REREAD_CLASSES_MS = 15_000;

/** Grows a set's claims. It works apart from the pods, so a claim that cannot grow holds none of them back. */
export class Resizer {
  private readonly setbacks = new Setbacks();
  private readonly classes = new Map<string, StorageClass | undefined>();
  private rereadAtMs = 0;
  /** The last refusal of each claim that is still too small, by its UID. */
  private refusals = new Map<string, SizeMismatch>();

  get nextTryMs(): number | undefined {
    return this.setbacks.nextTryMs ?? (this.refusals.size > 0 ? this.rereadAtMs : undefined);
  }

  /** The roster's mismatches, each with its refusal if it has met one. */
  mismatchesOf({ missized }: PodIndex): SizeMismatch[] {
    return [...missized.values()]
      .flat()
      .map((one) => (one.reason === 'TooSmall' && this.refusals.get(one.claim.metadata.uid)) || one);
  }

  async grow(roster: PodIndex, pass: { nowMs: number; limit: number }, { kube, limiter }: Context): Promise<void> {
    if (pass.nowMs >= this.rereadAtMs) {
      this.classes.clear();
      this.rereadAtMs = pass.nowMs + REREAD_CLASSES_MS;
    }
    // Setbacks tells jobs apart by a number, and an ordinal may have several claims.
    const perOrdinal = roster.settings.claimTemplates.length;
    const all = [...roster.missized].flatMap(([id, own]) =>
      own.flatMap((one, index) => (one.reason === 'TooSmall' ? { ...one, ordinal: id * perOrdinal + index } : [])),
    );
    const refusals = new Map<string, SizeMismatch>();
    const jobs: typeof all = [];
    for (const small of all) {
      const name = storageClassOf(small.claim) ?? '';
      if (name && !this.classes.has(name)) {
        // A class that cannot be read is left for the API server to judge, so that the pods' status is not held up.
        const unknown = { provisioner: '', allowVolumeExpansion: true };
        this.classes.set(name, await kube.get(StorageClasses, { name }).catch(() => unknown));
      }
      const obstacle = expansionObstacle(small, this.classes.get(name));
      const refusal = obstacle ?? this.refusals.get(small.claim.metadata.uid);
      if (refusal && (obstacle || refusal.reason === 'ExpansionRefused'))
        refusals.set(small.claim.metadata.uid, refusal);
      if (!obstacle) jobs.push(small);
    }
    await this.setbacks.attempt(jobs, pass, async (small) => {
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
