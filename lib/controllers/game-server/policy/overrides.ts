import type { Container, Pod } from 'kubernetes-types/core/v1';
import { Annotation } from '../../../api/game-server/keys';
import type { GameServerSpec } from '../../../api/game-server/schema';
import type { MetadataPatch } from '../../../api/kubernetes/metadata-patch';

/** The images that a server asks for, by the name of a container that the pod has. */
export function overriddenImages({ containers = [] }: GameServerSpec, pod: Pod): Map<string, string> {
  const names = new Set(pod.spec?.containers.map(({ name }) => name));
  return new Map(containers.flatMap(({ name, image }) => (image && names.has(name) ? [[name, image] as const] : [])));
}

/** Tells the workload to leave those images alone, or an update would swap them and the override swap them back. */
export function pinMarks(images: ReadonlyMap<string, string>): MetadataPatch {
  return { annotations: { [Annotation.pinnedImages]: [...images.keys()].sort().join(',') || null } };
}

/** A container of a pod that is about to be made, with its server's image, cpu and memory. */
export function overridden(container: Container, { containers = [] }: GameServerSpec): Container {
  const override = containers.findLast(({ name }) => name === container.name);
  if (!override) return container;
  const resources = { ...container.resources };
  for (const side of ['requests', 'limits'] as const) {
    for (const resource of ['cpu', 'memory']) {
      const amount = override.resources?.[side]?.[resource];
      if (amount !== undefined) resources[side] = { ...resources[side], [resource]: String(amount) };
    }
  }
  return { ...container, image: override.image || container.image, resources };
}
