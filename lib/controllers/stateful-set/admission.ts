import { controllerOf } from '../../api/kubernetes/ownership';
import { StorageClasses } from '../../api/kubernetes/resources';
import { isTooSmall } from '../../api/pod-template/claims';
import { lintOpenKruiseKeys } from '../../api/pod-template/openkruise-keys';
import { templateWithSameName } from '../../api/pod-template/update-validation';
import { admissionErrorsOf, newErrors } from '../../api/schema/validate';
import { type StatefulSet, StatefulSets } from '../../api/stateful-set';
import { statefulSetDeleteErrors } from '../../api/stateful-set/validation';
import type { Kube } from '../../runtime/kube/client';
import type { AdmissionAttributes, AdmissionResult } from '../../runtime/webhook/admission';
import { type FieldError, formatFieldError } from '../../support/field-error';

export async function review(
  { operation, object, before }: AdmissionAttributes<StatefulSet>,
  kube: Kube,
): Promise<AdmissionResult> {
  if (operation === 'DELETE') return { errors: statefulSetDeleteErrors(object) };
  const errors = admissionErrorsOf(StatefulSets, object, before);
  if (errors.length > 0) return { errors };
  const expansion = before ? await expansionErrors(object, before, kube) : [];
  // A GameServerSet reports these errors itself, and its workload must be admitted in spite of them.
  if (controllerOf(object)?.kind === 'GameServerSet') return { errors: expansion };
  const keys = lintOpenKruiseKeys(object);
  const order = newErrors(keys.errors, before ? lintOpenKruiseKeys(before).errors : []);
  return { errors: [...expansion, ...order], warnings: keys.warnings.map(formatFieldError) };
}

/**
 * Refuses to grow a claim template whose StorageClass does not allow expansion. A template without a class is admitted,
 * since its claims have whichever class was the default when they were created.
 */
async function expansionErrors({ spec }: StatefulSet, before: StatefulSet, kube: Kube): Promise<FieldError[]> {
  if (spec.volumeClaimUpdateStrategy?.type !== 'OnPodRollingUpdate') return [];
  const errors: FieldError[] = [];
  for (const [index, template] of (spec.volumeClaimTemplates ?? []).entries()) {
    const old = templateWithSameName(before.spec.volumeClaimTemplates ?? [], template);
    const name = template.spec?.storageClassName;
    if (!old || !name || !isTooSmall(old, template)) continue;
    const storageClass = await kube.get(StorageClasses, { name });
    if (!storageClass || storageClass.allowVolumeExpansion) continue;
    errors.push({
      path: ['spec', 'volumeClaimTemplates', index, 'spec', 'resources', 'requests', 'storage'],
      message: `cannot grow, since StorageClass ${name} does not set allowVolumeExpansion; set it, or keep the size`,
    });
  }
  return errors;
}
