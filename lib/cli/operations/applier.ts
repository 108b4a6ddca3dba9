import { keyOf, type KubeObject, type Stored } from '../../api/kubernetes/object';
import { crdNameOf, Crds } from '../../api/schema/crd';
import type { Kube } from '../../runtime/kube/client';
import { KubeError } from '../../runtime/kube/error';
import { sameJson } from '../../support/equality';
import { plain, printWarning } from '../common/print';
import type { Output } from '../common/terminal';
import type { RemovableObject } from './removal';
import { placeOf, type ResolvedManifest } from './stages';

export interface AppliedObject {
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
  readonly action: 'created' | 'configured' | 'unchanged' | 'pruned';
  /** In a dry run: the API server could not check it, because its namespace or CRD would be created by the same run. */
  readonly unchecked?: true;
}

/** Applies objects with server-side apply, forcing conflicts. */
export class Applier {
  readonly applied: AppliedObject[] = [];
  /** The namespaces and CRDs that a dry run would have written. */
  private readonly dryRunWrites = new Set<string>();

  constructor(
    private readonly kube: Kube,
    readonly dryRun: boolean,
    private readonly output: Output,
  ) {}

  /** Applies in order, with consecutive objects of one kind in parallel. Stops after the first batch with a failure. */
  async apply(items: readonly ResolvedManifest[]): Promise<void> {
    for (let start = 0, end = 0; start < items.length; start = end) {
      while (end - start < 16 && items[end]?.resource === items[start]?.resource) end++;
      const results = await Promise.allSettled(items.slice(start, end).map((item) => this.applyOne(item)));
      for (const result of results) if (result.status === 'fulfilled') this.record(result.value);
      for (const result of results) if (result.status === 'rejected') throw result.reason;
    }
  }

  /** Deletes objects. A workload is deleted in the foreground, so it stays until its pods have ended. */
  async prune(objects: readonly RemovableObject[]): Promise<void> {
    for (const { resource, metadata } of objects) {
      const { namespace, name, uid } = metadata;
      const propagationPolicy = resource.group === 'apps' ? 'Foreground' : 'Background';
      await this.kube.delete(resource, metadata, { uid, propagationPolicy, dryRun: this.dryRun });
      this.record({ kind: resource.kind, namespace, name, action: 'pruned' });
    }
  }

  private record(applied: AppliedObject): void {
    const { kind, name, action, unchecked } = applied;
    this.applied.push(applied);
    if (action === 'unchanged') return;
    if (this.dryRun && (kind === Crds.kind || (kind === 'Namespace' && action === 'created'))) {
      this.dryRunWrites.add(`${kind} ${name}`);
    }
    const note = unchecked ? ' (not checked by the cluster)' : '';
    this.output.line(`${plain(`${kind} ${keyOf(applied)}`)} ${this.dryRun ? 'would be ' : ''}${action}${note}`);
  }

  private async applyOne({ manifest, resource, ref }: ResolvedManifest): Promise<AppliedObject> {
    const { kube, dryRun } = this;
    const named = { kind: resource.kind, ...ref };
    const { object } = manifest;
    // A manifest exported from a cluster has these fields, which would make the write conditional or fail it.
    const { resourceVersion, uid, managedFields, creationTimestamp, generation, ...metadata } = object.metadata ?? {};
    const body = { ...object, metadata: { ...metadata, namespace: ref.namespace } };
    let before: Stored<KubeObject> | undefined;
    try {
      before = await kube.get(resource, ref);
      const options = { type: 'apply', force: true, fieldValidation: 'Strict', dryRun } as const;
      const after = await kube.patch(resource, ref, body, options);
      if (after.metadata.deletionTimestamp) {
        throw new KubeError({ code: 409, message: 'is being deleted; deploy again once it has gone' });
      }
      return { ...named, action: !before ? 'created' : sameContent(before, after) ? 'unchanged' : 'configured' };
    } catch (cause) {
      if (!(cause instanceof KubeError) || cause.code === 0 || cause.code === 401) throw cause;
      const lacksNamespace = cause.code === 404 && this.dryRunWrites.has(`Namespace ${ref.namespace}`);
      const lacksKind = cause.code !== 403 && this.dryRunWrites.has(`${Crds.kind} ${crdNameOf(resource)}`);
      if (lacksKind && cause.code !== 404) {
        printWarning(
          this.output,
          `${placeOf(manifest)}: refused under the CRD as it is before this deploy: ${cause.message}`,
        );
      }
      if (lacksNamespace || lacksKind) return { ...named, action: before ? 'configured' : 'created', unchecked: true };
      throw new Error(`${placeOf(manifest)}: ${cause.message}`, { cause });
    }
  }
}

/** Ignores the status, which a controller may write between our read and our write. */
function sameContent(before: KubeObject, after: KubeObject): boolean {
  const contentOf = ({ metadata, status, ...rest }: KubeObject & { status?: unknown }): object => {
    const { resourceVersion, managedFields, ...kept } = metadata ?? {};
    return { ...rest, metadata: kept };
  };
  return sameJson(contentOf(before), contentOf(after));
}
