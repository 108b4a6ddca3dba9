import type { ContainerPort, Pod } from 'kubernetes-types/core/v1';
import type { StringMap } from './settings/setting';

// Changes that providers make to a pod before its creation. Each returns a copy, because pods share parts of their
// template.

export function withAnnotations(pod: Pod, annotations: StringMap): Pod {
  return { ...pod, metadata: { ...pod.metadata, annotations: { ...pod.metadata?.annotations, ...annotations } } };
}

export function withPorts(pod: Pod, portsFor: (container: string, index: number) => ContainerPort[]): Pod {
  const containers = (pod.spec?.containers ?? []).map((container, index) => {
    const added = portsFor(container.name, index);
    return added.length > 0 ? { ...container, ports: [...(container.ports ?? []), ...added] } : container;
  });
  return { ...pod, spec: { ...pod.spec, containers } };
}

export function withReadinessGates(pod: Pod, conditionTypes: readonly string[]): Pod {
  const readinessGates = [
    ...(pod.spec?.readinessGates ?? []),
    ...conditionTypes.map((conditionType) => ({ conditionType })),
  ];
  return { ...pod, spec: { containers: [], ...pod.spec, readinessGates } };
}
