import type { Pod } from 'kubernetes-types/core/v1';
import * as z from 'zod';
import { Annotation } from '../../../api/game-server/keys';
import { parsedAs } from '../../../support/json';
import type { InPlaceEdit } from './in-place-edit';

// The whole state of an in-place update is in two annotations of the pod, so that another manager can resume it.

const strings = z.record(z.string(), z.string());
const byContainer = <S extends z.ZodType>(schema: S): z.ZodOptional<z.ZodNullable<z.ZodRecord<z.ZodString, S>>> =>
  z.record(z.string(), schema).nullish();

const replaced = z.object({
  containerID: z.string().optional(),
  /** The image in the pod's spec when this container was created. */
  image: z.string().optional(),
});

const updateState = z.object({
  revision: z.string(),
  updateTimestamp: z.string(),
  lastContainerStatuses: byContainer(z.object({ imageID: z.string().optional() })),
  updateImages: z.boolean().optional(),
  updateResources: z.boolean().optional(),
  updateEnvFromMetadata: z.boolean().optional(),
  containerBatchesRecord: z.array(z.object({ timestamp: z.string(), containers: z.array(z.string()) })).optional(),
  shardkit: z
    .object({
      /** The running containers that the update is to replace. */
      replaces: byContainer(replaced),
      /** The API server's message, if it refused to resize the pod. */
      resizeRefused: z.string().optional(),
    })
    .optional(),
});
export type UpdateState = z.infer<typeof updateState>;

const grace = z.object({
  graceSeconds: z.number().optional(),
  containerImages: strings.nullish(),
  containerResources: byContainer(z.object({ requests: strings.optional(), limits: strings.optional() })),
  metaDataPatch: z.string().nullish(),
});

const keys = z.record(z.string(), z.string().nullable()).nullish();
const metadataPatch = z.object({ metadata: z.object({ labels: keys, annotations: keys }) });

/** An edit that is decided but not yet written. */
export interface PendingEdit {
  readonly edit: InPlaceEdit;
  readonly graceSeconds: number;
}

/** Both spellings of the grace annotation, set to be removed. */
export const NO_GRACE = { [Annotation.inPlaceGrace]: null, [unprefixed(Annotation.inPlaceGrace)]: null };

export function updateStateOf(pod: Pod): UpdateState | undefined {
  return parsedAs(updateState, annotation(pod, Annotation.inPlaceState));
}

export function pendingEditOf(pod: Pod): PendingEdit | undefined {
  const found = parsedAs(grace, annotation(pod, Annotation.inPlaceGrace));
  if (!found) return undefined;
  const { metadata } = parsedAs(metadataPatch, Buffer.from(found.metaDataPatch ?? '', 'base64').toString()) ?? {};
  return {
    graceSeconds: found.graceSeconds ?? 0,
    edit: {
      images: found.containerImages ?? {},
      resources: found.containerResources ?? {},
      labels: metadata?.labels ?? {},
      annotations: metadata?.annotations ?? {},
    },
  };
}

export function graceAnnotation({ edit, graceSeconds }: PendingEdit, state: UpdateState): string {
  const { images, resources, labels, annotations } = edit;
  return JSON.stringify({
    revision: state.revision,
    graceSeconds,
    containerImages: images,
    containerResources: resources,
    metaDataPatch: Buffer.from(JSON.stringify({ metadata: { labels, annotations } })).toString('base64'),
    updateEnvFromMetadata: state.updateEnvFromMetadata,
  });
}

function annotation({ metadata }: Pod, key: string): string | undefined {
  return metadata?.annotations?.[key] ?? metadata?.annotations?.[unprefixed(key)];
}

function unprefixed(key: string): string {
  return key.slice(key.indexOf('/') + 1);
}
