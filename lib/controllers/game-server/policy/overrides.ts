import type { Container, Pod } from 'kubernetes-types/core/v1';
import type { GameServerSpec } from '../../../api/game-server';
import { Annotation } from '../../../api/game-server/keys';
import type { MetadataPatch } from '../../../api/kubernetes/metadata-patch';

/** The images that a server overrides, by container name. Containers that the pod lacks are left out. */
export function overriddenImages({ containers = [] }: GameServerSpec, pod: Pod): Map<string, string> {
  const names = new Set(pod.spec?.containers.map(({ name }) => name));
  return new Map(containers.flatMap(({ name, image }) => (image && names.has(name) ? [[name, image] as const] : [])));
}

/**
 * Tells the StatefulSet controller to leave these images alone. Otherwise an update and the override would undo each
 * other.
 */
export function pinnedImagesPatch(images: ReadonlyMap<string, string>): MetadataPatch {
  return { annotations: { [Annotation.pinnedImages]: [...images.keys()].sort().join(',') || null } };
}

/** Applies a server's image, cpu and memory overrides to a container of a new pod. */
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
