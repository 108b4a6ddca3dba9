// What a company asks of every pod. It is added when a pod is made, so a change restarts no game.
import type { Container, PodTemplateSpec, ResourceRequirements } from 'kubernetes-types/core/v1';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import * as z from 'zod';
import { formatReference, parseReference } from '../../support/image-reference';
import { amountOf } from '../../support/quantity';
import { allContainersOf } from '../kubernetes/pods';
import type { Difference } from '../pod-template/diff';
import type { ClusterProfile } from './clusters';

const strings = z.record(z.string(), z.string());

export const podDefaultsSchema = z
  .strictObject({
    labels: strings,
    annotations: strings,
    /** The host and path that replace a registry, by its canonical name. */
    registryMirrors: strings,
    resources: z.strictObject({ requests: strings, limits: strings }).partial(),
  })
  .partial();

export type PodDefaults = z.infer<typeof podDefaultsSchema>;

/** What a controller must know of the platform before it makes a pod. */
export interface PodEnvironment {
  readonly cluster: ClusterProfile;
  readonly podDefaults: PodDefaults;
}

/** On a pod: a JSON object that gives, for each mirrored image, the name that was asked for. */
export const MIRRORED_ANNOTATION = 'shardkit.dev/mirrored-images';

/** The name by which a node pulls an image. */
export function mirrored(image: string, { registryMirrors }: PodDefaults): string {
  if (!registryMirrors) return image;
  try {
    const reference = parseReference(image);
    const isMirrored = Object.values(registryMirrors).some((mirror) => image.startsWith(`${mirror}/`));
    const mirror = Object.hasOwn(registryMirrors, reference.registry) && registryMirrors[reference.registry];
    return mirror && !isMirrored ? formatReference({ ...reference, registry: mirror }) : image;
  } catch {
    // The kubelet reports a name that is not valid, in the user's own spelling.
    return image;
  }
}

/** The value of `MIRRORED_ANNOTATION` for these images, if a mirror serves any of them. */
export function mirrorRecordOf(images: readonly string[], defaults: PodDefaults): Record<string, string> {
  return Object.fromEntries(
    images.map((image) => [mirrored(image, defaults), image]).filter(([to, from]) => to !== from),
  );
}

export function withDefaultMetadata<T extends ObjectMeta>(metadata: T, { labels, annotations }: PodDefaults): T {
  return {
    ...metadata,
    ...(labels && { labels: { ...labels, ...metadata.labels } }),
    ...(annotations && { annotations: { ...annotations, ...metadata.annotations } }),
  };
}

/** Fills in what the pod does not say itself. */
export function withPodDefaults<T extends PodTemplateSpec>(pod: T, defaults: PodDefaults): T {
  const { metadata = {}, spec } = pod;
  if (!spec) return pod;
  const filled = (container: Container): Container => ({
    ...container,
    image: container.image && mirrored(container.image, defaults),
    // A pod that has resources of its own shares them among its containers.
    ...(defaults.resources && !('resources' in spec) && { resources: withResources(container.resources, defaults) }),
  });
  const record = mirrorRecordOf(
    allContainersOf(spec).flatMap(({ image }) => image ?? []),
    defaults,
  );
  const recorded = Object.keys(record).length > 0 && {
    annotations: { ...metadata.annotations, [MIRRORED_ANNOTATION]: JSON.stringify(record) },
  };
  return {
    ...pod,
    metadata: withDefaultMetadata({ ...metadata, ...recorded }, defaults),
    spec: { ...spec, containers: spec.containers.map(filled), initContainers: spec.initContainers?.map(filled) },
  };
}

/** Never changes what the container is guaranteed: its own limit is still its request, and no limit is below a request. */
function withResources(own: ResourceRequirements | undefined, { resources }: PodDefaults): ResourceRequirements {
  const requests = { ...own?.requests };
  const limits = { ...own?.limits };
  for (const [name, amount] of Object.entries(resources?.requests ?? {})) {
    if (limits[name] === undefined) requests[name] ??= amount;
  }
  for (const [name, amount] of Object.entries(resources?.limits ?? {})) {
    const request = requests[name];
    limits[name] ??= request !== undefined && (amountOf(request) ?? 0) > (amountOf(amount) ?? 0) ? request : amount;
  }
  const some = (amounts: Record<string, string>): typeof amounts | undefined =>
    Object.keys(amounts).length > 0 ? amounts : undefined;
  return { ...own, requests: some(requests), limits: some(limits) };
}

/** Makes an update in place end with the pod that `withPodDefaults` would have made. */
export function differenceWithDefaults(difference: Difference, defaults: PodDefaults): Difference {
  if (difference.kind === 'image') return { ...difference, image: mirrored(difference.image, defaults) };
  if (difference.kind !== 'labels' && difference.kind !== 'annotations') return difference;
  return { ...difference, value: difference.value ?? defaults[difference.kind]?.[difference.key] ?? null };
}
