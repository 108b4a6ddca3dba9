import type { Container, Pod, ResourceRequirements } from 'kubernetes-types/core/v1';
import { Annotation, Label } from '../../../api/game-server/keys';
import { BOUNDS, type Difference, RESIZABLE, resourceKeyOf } from '../../../api/pod-template/diff';
import type { Path } from '../../../support/field-error';
import { isLess, sameQuantity } from '../../../support/quantity';

/** The changes that an in-place update makes to one pod. A null value removes its key. */
export interface InPlaceEdit {
  readonly images: Record<string, string>;
  readonly resources: Record<string, ResourceRequirements>;
  readonly labels: Record<string, string | null>;
  readonly annotations: Record<string, string | null>;
}

/** A container that an edit restarts. `field` is the cause, as a path in the pod. */
export interface ContainerRestart {
  readonly container: string;
  readonly by: 'image' | 'environment' | 'resize';
  readonly field: Path;
}

const OWN_LABELS: readonly string[] = [Label.workload, Label.podName, Label.podIndex];

/**
 * Turns the differences between two revisions into an edit of this pod, on top of any pending edit. The result holds
 * only actual changes, and leaves the pod's pinned images and resources alone. A value that merely differs from the
 * template is no override: admission may have rewritten it.
 */
export function editOf(pod: Pod, differences: readonly Difference[], pending?: InPlaceEdit): InPlaceEdit {
  const edit: InPlaceEdit = structuredClone(pending) ?? { images: {}, resources: {}, labels: {}, annotations: {} };
  const pinned = (key: string): string[] =>
    (pod.metadata?.annotations?.[key] ?? '').split(',').map((name) => name.trim());
  for (const difference of differences) {
    if (difference.kind === 'image') {
      edit.images[difference.container] = difference.image;
    } else if (difference.kind === 'resource') {
      const { container, bound, resource, to } = difference;
      const planned = edit.resources[container];
      if (pinned(Annotation.pinnedResources).includes(resourceKeyOf(container, bound, resource))) continue;
      edit.resources[container] = { ...planned, [bound]: { ...planned?.[bound], [resource]: to } };
      // A default limit, which the template lacks, rises with the request, as it would in a new pod.
      const limit = planned?.limits?.[resource] ?? containerOf(pod, container)?.resources?.limits?.[resource];
      if (bound === 'requests' && limit && isLess(limit, to) && !differences.some((one) => setsLimit(one, difference)))
        edit.resources[container].limits = { ...planned?.limits, [resource]: to };
    } else if (difference.kind !== 'fixed' && !OWN_LABELS.includes(difference.key)) {
      edit[difference.kind][difference.key] = difference.value;
    }
  }
  return {
    images: only(edit.images, (name, image) => {
      return !pinned(Annotation.pinnedImages).includes(name) && (containerOf(pod, name)?.image ?? image) !== image;
    }),
    resources: only(edit.resources, (name, resources) => resized(containerOf(pod, name), resources).length > 0),
    labels: only(edit.labels, (key, value) => (pod.metadata?.labels?.[key] ?? null) !== value),
    annotations: only(edit.annotations, (key, value) => (pod.metadata?.annotations?.[key] ?? null) !== value),
  };
}

function setsLimit(one: Difference, { container, resource }: { container: string; resource: string }): boolean {
  return one.kind === 'resource' && one.bound === 'limits' && one.container === container && one.resource === resource;
}

/** Each container that the edit restarts, once, with the first cause found. */
export function restartsOf(pod: Pod, edit: InPlaceEdit): ContainerRestart[] {
  return (pod.spec?.containers ?? []).flatMap((container, index): ContainerRestart[] => {
    const { name, resizePolicy } = container;
    const here = ['spec', 'containers', index];
    if (Object.hasOwn(edit.images, name)) return [{ container: name, by: 'image', field: [...here, 'image'] }];
    const read = metadataReadBy(container).find(({ map, key }) => typeof edit[map][key] === 'string');
    if (read) return [{ container: name, by: 'environment', field: ['metadata', read.map, read.key] }];
    const hard = resized(container, edit.resources[name]).find(([, resource]) =>
      resizePolicy?.some((policy) => policy.resourceName === resource && policy.restartPolicy === 'RestartContainer'),
    );
    return hard ? [{ container: name, by: 'resize', field: [...here, 'resources', ...hard] }] : [];
  });
}

/** The labels and annotations that a container reads through environment variables. */
function metadataReadBy({ env }: Container): { map: 'labels' | 'annotations'; key: string }[] {
  return (env ?? []).flatMap(({ valueFrom }) => {
    const [, map, key] = /^metadata\.(labels|annotations)\['(.+)'\]$/.exec(valueFrom?.fieldRef?.fieldPath ?? '') ?? [];
    return key ? [{ map: map as 'labels' | 'annotations', key }] : [];
  });
}

/** The requests and limits in `wanted` that differ from those in `has`. */
export function resized(
  has: { readonly resources?: ResourceRequirements } | undefined,
  wanted: ResourceRequirements = {},
): [bound: string, resource: string][] {
  return BOUNDS.flatMap((bound) =>
    RESIZABLE.filter(
      (name) => wanted[bound]?.[name] && !sameQuantity(wanted[bound][name], has?.resources?.[bound]?.[name]),
    ).map((name): [string, string] => [bound, name]),
  );
}

export function containerOf(pod: Pod, name: string): Container | undefined {
  return pod.spec?.containers.find((container) => container.name === name);
}

function only<T>(map: Record<string, T>, keep: (key: string, value: T) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(map).filter(([key, value]) => keep(key, value)));
}
