import * as z from 'zod';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { duplicateErrors } from '../schema/duplicates';
import { count, defaulted, int64, optional, text, time } from '../schema/fields';
import { AGE, type Custom, type Kind } from '../schema/kind';
import { imagePullPolicy, PULL_DEFAULTS, PULL_DOC, sandboxConfig } from './fields';

export const MAX_NODE_IMAGES = 256;

const owner = z.strictObject({
  apiVersion: optional(text, "The owner's API version."),
  kind: optional(text, 'Its kind.'),
  namespace: optional(text, 'Its namespace.'),
  name: optional(text, 'Its name.'),
  uid: optional(text, 'Its UID.'),
});

const tag = z.strictObject({
  tag: text.min(1).describe('A tag or a digest.'),
  version: optional(int64.min(0), 'Raising it makes the node pull again.'),
  createdAt: optional(time, 'When this version was asked for. The manager fills it in.'),
  imagePullPolicy: optional(imagePullPolicy, PULL_DOC.imagePullPolicy),
  ownerReferences: optional(z.array(owner), 'The jobs that want the tag. It is dropped with the last of them.'),
  pullPolicy: defaulted(
    z.strictObject({
      timeoutSeconds: defaulted(count, PULL_DEFAULTS.timeoutSeconds, PULL_DOC.timeoutSeconds),
      backoffLimit: defaulted(count, PULL_DEFAULTS.backoffLimit, PULL_DOC.backoffLimit),
      ttlSecondsAfterFinished: optional(count, 'The tag is dropped from this list this long after its pull ends.'),
      activeDeadlineSeconds: optional(int64, 'Limit for all attempts together.'),
    }),
    {},
    'Limits on the pull.',
  ),
});

const image = z.strictObject({
  tags: z.array(tag).describe('What to pull of this repository.'),
  pullSecrets: optional(
    z.array(
      z.strictObject({
        namespace: optional(text, 'Always that of the copied pull Secrets: the daemon can read no other.'),
        name: optional(text, 'The Secret.'),
        mode: optional(text, "batch for a copy of a job's Secret."),
      }),
    ),
    'Registry Secrets. A copy serves only the tags of the jobs that it was made for.',
  ),
  sandboxConfig,
});

const tagStatus = z.strictObject({
  tag: text.describe('The tag or digest.'),
  phase: z.enum(['Waiting', 'Pulling', 'Succeeded', 'Failed']).describe('How far the pull has come.'),
  version: optional(int64, 'The version that this is about.'),
  progress: optional(count, '0, or 100 after success: runtimes report nothing in between.'),
  startTime: optional(time, 'When the pull began.'),
  completionTime: optional(time, 'When it ended.'),
  imageID: optional(text, '<repository>@<image id>'),
  message: optional(text, 'Why it failed.'),
});

const spec = z.strictObject({
  images: optional(z.record(z.string(), image).meta({ maxProperties: MAX_NODE_IMAGES }), 'By repository.'),
});

const status = z
  .strictObject({
    desired: count.describe('Tags asked for.'),
    waiting: optional(count, 'Tags whose pull has not begun.'),
    pulling: optional(count, 'Tags being pulled.'),
    succeeded: optional(count, 'Tags that the node has.'),
    failed: optional(count, 'Tags that it gave up on.'),
    imageStatuses: optional(
      z.record(z.string(), z.strictObject({ tags: z.array(tagStatus).describe('One entry per tag.') })),
      'By repository.',
    ),
    firstSyncStatus: optional(
      z.strictObject({
        syncAt: optional(time, 'Never set.'),
        status: optional(text, 'Never set.'),
        message: optional(text, 'Never set.'),
      }),
      'Never set.',
    ),
  })
  .describe('How far the pulls have come. Written by the daemon.');

export type WantedTag = z.infer<typeof tag>;
export type WantedImage = z.infer<typeof image>;
export type TagStatus = z.infer<typeof tagStatus>;
export type NodeImageSpec = z.infer<typeof spec>;
export type NodeImageStatus = z.infer<typeof status>;
export type NodeImage = Custom<NodeImageSpec, NodeImageStatus>;

export const NodeImages: Kind<NodeImage> = {
  group: 'apps.kruise.io',
  version: 'v1beta1',
  olderVersions: ['v1alpha1'],
  kind: 'NodeImage',
  plural: 'nodeimages',
  namespaced: false,
  description: 'The images that the node of the same name is asked to pull. ImagePullJobs fill it.',
  spec: defaulted(spec, {}, 'What to pull.'),
  status,
  columns: [
    { name: 'DESIRED', type: 'integer', jsonPath: '.status.desired' },
    { name: 'PULLING', type: 'integer', jsonPath: '.status.pulling' },
    { name: 'SUCCEED', type: 'integer', jsonPath: '.status.succeeded' },
    { name: 'FAILED', type: 'integer', jsonPath: '.status.failed' },
    AGE,
  ],
  check: nodeImageErrors,
};

function nodeImageErrors({ spec }: NodeImage): FieldError[] {
  const images = Object.entries((spec as NodeImage['spec'] | undefined)?.images ?? {});
  const errors = images.flatMap(([name, { tags }]) => [
    ...errorIf(name === '', [name], 'must be the name of a repository'),
    ...duplicateErrors(
      tags.map(({ tag }) => tag),
      (index) => [name, 'tags', index, 'tag'],
    ),
    ...tags.flatMap(({ pullPolicy }, index) =>
      errorIf(
        pullPolicy?.ttlSecondsAfterFinished === undefined,
        [name, 'tags', index, 'pullPolicy', 'ttlSecondsAfterFinished'],
        'is required, or the tag would be listed for ever',
      ),
    ),
  ]);
  const tooMany = errorIf(images.length > MAX_NODE_IMAGES, [], `must have at most ${MAX_NODE_IMAGES} entries`);
  return under(['spec', 'images'], [...tooMany, ...errors]);
}
