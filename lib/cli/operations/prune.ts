import { INLINE_CODE_LABEL } from '../../api/platform/controller-code';
import { Deployments, ValidatingWebhooks } from '../../api/kubernetes/resources';
import { valueAt } from '../../support/json';
import { MANAGERS } from '../../api/platform/managers';
import { keyOf, type Ref, type Resource } from '../../api/kubernetes/object';
import type { Kube } from '../../runtime/kube/client';
import { findLabelled, NAME_LABEL, type Removable, RUNNING, SUPPORTING } from './removal';
import type { Item } from './stages';

const idOf = ({ kind }: Resource, ref: Ref): string => `${kind} ${keyOf(ref)}`;

/** A few of the platform's files are not the platform, and say nothing of what the program no longer has. */
export function holdsPlatform(items: readonly Item[]): boolean {
  const holds = (kind: string, name: string): boolean =>
    items.some(
      ({ resource, ref, manifest }) =>
        resource.kind === kind && (manifest.object.metadata?.labels?.[NAME_LABEL] ?? ref.name) === name,
    );
  const kinds = ['ClusterRole', Deployments.kind, ValidatingWebhooks.kind];
  return MANAGERS.every(({ entry }) => kinds.every((kind) => holds(kind, `shardkit-${entry}`)));
}

/** The platform's objects on the cluster that these items lack. CRDs and namespaces are never among them. */
export async function findObsolete(kube: Kube, items: readonly Item[]): Promise<Removable[]> {
  if (!holdsPlatform(items)) return [];
  const wanted = new Set(
    items.flatMap(({ resource, ref, manifest }) => [
      idOf(resource, ref),
      // A program that names the platform's own class in `priorityClassName` no longer holds it, and still needs it.
      `PriorityClass ${String(valueAt(manifest.object, ['spec', 'template', 'spec', 'priorityClassName']))}`,
    ]),
  );
  const found = await findLabelled(kube, [...RUNNING, ...SUPPORTING]);
  // A rollback needs the earlier code. The managers delete what no revision names.
  return found.filter(
    ({ resource, metadata }) => !wanted.has(idOf(resource, metadata)) && !metadata.labels?.[INLINE_CODE_LABEL],
  );
}
