import type { Container, Pod } from 'kubernetes-types/core/v1';
import type { GameServerSpec } from '../../../api/game-server';
import { Annotation } from '../../../api/game-server/keys';
import type { MetadataPatch } from '../../../api/kubernetes/metadata-patch';
import { MIRRORED_ANNOTATION, mirrored, mirrorRecordOf, type PodDefaults } from '../../../api/platform/pod-defaults';
import { BOUNDS, RESIZABLE, resourceKeyOf } from '../../../api/pod-template/diff';
import { parsedJson } from '../../../support/json';
import { sameQuantity } from '../../../support/quantity';

/** The images that a server overrides, by container name. Containers that the pod lacks are left out. */
export function overriddenImages({ containers = [] }: GameServerSpec, pod: Pod): Map<string, string> {
  const names = new Set(pod.spec?.containers.map(({ name }) => name));
  return new Map(containers.flatMap(({ name, image }) => (image && names.has(name) ? [[name, image] as const] : [])));
}

/**
 * The strategic merge patch that gives a pod the images that it lacks, if it lacks any. An image that came from an
 * earlier mirror counts as present, so that a change of mirrors restarts no game.
 */
export function imagesPatch(pod: Pod, images: ReadonlyMap<string, string>, defaults: PodDefaults): Pod | undefined {
  const record: Record<string, unknown> = {
    ...(parsedJson(pod.metadata?.annotations?.[MIRRORED_ANNOTATION]) as object),
  };
  const lacking = [...images].filter(([name, wanted]) => {
    const image = pod.spec?.containers.find((container) => container.name === name)?.image ?? '';
    return ![image, record[image]].includes(wanted) && image !== mirrored(wanted, defaults);
  });
  if (lacking.length === 0 || pod.metadata?.deletionTimestamp) return undefined;
  const added = mirrorRecordOf([...images.values()], defaults);
  const annotations = { [MIRRORED_ANNOTATION]: JSON.stringify({ ...record, ...added }) };
  return {
    metadata: { uid: pod.metadata?.uid, ...(Object.keys(added).length > 0 && { annotations }) },
    spec: { containers: lacking.map(([name, image]) => ({ name, image: mirrored(image, defaults) })) },
  };
}

/**
 * Tells the StatefulSet controller to leave a server's overrides alone. Otherwise an update and an override would undo
 * each other.
 */
export function pinsPatch(spec: GameServerSpec, pod: Pod): MetadataPatch {
  const earlier = pod.metadata?.annotations?.[Annotation.pinnedResources]?.split(',');
  // An override of resources reaches only the next pod.
  const resources = (spec.containers ?? []).flatMap(({ name, resources: wanted }) => {
    const actual = pod.spec?.containers.find((container) => container.name === name)?.resources;
    return BOUNDS.flatMap((bound) =>
      RESIZABLE.flatMap((resource) => {
        const [key, amount] = [resourceKeyOf(name, bound, resource), wanted?.[bound]?.[resource]];
        return amount !== undefined && (earlier?.includes(key) || sameQuantity(amount, actual?.[bound]?.[resource]))
          ? key
          : [];
      }),
    );
  });
  const listOf = (items: Iterable<string>): string | null => [...items].sort().join(',') || null;
  return {
    annotations: {
      [Annotation.pinnedImages]: listOf(overriddenImages(spec, pod).keys()),
      [Annotation.pinnedResources]: listOf(resources),
    },
  };
}

/** Applies a server's image, cpu and memory overrides to a container of a new pod. */
export function overridden(container: Container, { containers = [] }: GameServerSpec): Container {
  const override = containers.findLast(({ name }) => name === container.name);
  if (!override) return container;
  const resources = { ...container.resources };
  for (const bound of BOUNDS) {
    for (const resource of RESIZABLE) {
      const amount = override.resources?.[bound]?.[resource];
      if (amount !== undefined) resources[bound] = { ...resources[bound], [resource]: String(amount) };
    }
  }
  return { ...container, image: override.image || container.image, resources };
}
