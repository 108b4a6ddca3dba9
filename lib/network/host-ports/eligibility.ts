import type {
  Node,
  NodeSelectorRequirement,
  NodeSelectorTerm,
  PodSpec,
  Taint,
  Toleration,
} from 'kubernetes-types/core/v1';

/** Whether the scheduler would consider the node, judging only by node name, labels and taints. */
export function isEligible({ metadata, spec }: Node, pod: PodSpec): boolean {
  const { name = '', labels = {} } = metadata ?? {};
  if (pod.nodeName) return pod.nodeName === name;
  const cordon = spec?.unschedulable ? [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' }] : [];
  const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const fits = ({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm): boolean =>
    matchExpressions.every((rule) => meets(labels[rule.key], rule)) && matchFields.every((rule) => meets(name, rule));
  return (
    Object.entries(pod.nodeSelector ?? {}).every(([key, value]) => labels[key] === value) &&
    (terms?.some(fits) ?? true) &&
    [...cordon, ...(spec?.taints ?? [])].every(
      (taint) => taint.effect === 'PreferNoSchedule' || pod.tolerations?.some((t) => tolerates(t, taint)),
    )
  );
}

function meets(value: string | undefined, { operator, values = [] }: NodeSelectorRequirement): boolean {
  if (value === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  if (operator === 'In' || operator === 'NotIn') return values.includes(value) === (operator === 'In');
  if (operator === 'Gt') return Number(value) > Number(values[0]);
  if (operator === 'Lt') return Number(value) < Number(values[0]);
  return operator === 'Exists';
}

function tolerates({ key, operator, value = '', effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === 'Exists' || value === (taint.value ?? '');
}
