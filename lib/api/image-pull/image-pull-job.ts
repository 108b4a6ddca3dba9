import * as z from 'zod';
import { sameJson } from '../../support/equality';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { parseReference } from '../../support/image-reference';
import { isDnsSubdomain } from '../kubernetes/names';
import { isEmptySelector } from '../kubernetes/selector';
import { duplicateErrors } from '../schema/duplicates';
import { condition, count, defaulted, INT32_MAX, int64, labelSelector, optional, text, time } from '../schema/fields';
import { AGE, type Custom, type Kind } from '../schema/kind';
import { selectorErrors } from '../schema/selector-validation';
import { imagePullPolicy, PULL_DEFAULTS, PULL_DOC, sandboxConfig } from './fields';

export const PULL_SECRETS_ARE_FIXED = 'cannot be changed; delete the job and create it again';

const NODES = 'must be a number of nodes, 0 or more';
const parallelism = z.union([z.int().min(0, NODES).max(INT32_MAX), text.regex(/^[0-9]{1,9}$/, NODES)], NODES);

const spec = z
  .strictObject({
    image: text.min(1).describe('The image, by tag or digest.'),
    pullSecrets: optional(
      z.array(text.min(1).max(253)).max(64),
      "Registry Secrets in the job's namespace. They cannot be changed.",
    ),
    selector: optional(
      labelSelector.extend({ names: optional(z.array(text), 'Nodes by name, in place of labels.') }),
      'The nodes to pull on. Default: all.',
    ),
    podSelector: optional(labelSelector, "Pulls on the nodes of these pods of the job's namespace."),
    parallelism: optional(parallelism, 'Nodes that pull at once. 0 pauses. Default 1.'),
    imagePullPolicy: defaulted(imagePullPolicy, 'IfNotPresent', PULL_DOC.imagePullPolicy),
    pullPolicy: defaulted(
      z.strictObject({
        timeoutSeconds: defaulted(count, PULL_DEFAULTS.timeoutSeconds, PULL_DOC.timeoutSeconds),
        backoffLimit: defaulted(count, PULL_DEFAULTS.backoffLimit, PULL_DOC.backoffLimit),
      }),
      {},
      'Limits on each node.',
    ),
    completionPolicy: defaulted(
      z.strictObject({
        type: defaulted(
          z.enum(['Always', 'Never']),
          'Always',
          'Always ends once every node has a result. Never stays open, covers new nodes and repeats daily.',
        ),
        activeDeadlineSeconds: optional(int64.min(1), 'Nodes that are unfinished this long after the start fail.'),
        ttlSecondsAfterFinished: optional(count, 'The job is deleted this long after it completes.'),
      }),
      {},
      'When the job ends.',
    ),
    sandboxConfig,
  })
  .meta({
    description: 'What to pull, and where.',
    'x-kubernetes-validations': [
      {
        rule: '(has(self.pullSecrets) ? self.pullSecrets : []) == (has(oldSelf.pullSecrets) ? oldSelf.pullSecrets : [])',
        message: `pullSecrets ${PULL_SECRETS_ARE_FIXED}`,
      },
    ],
  });

const status = z
  .strictObject({
    observedGeneration: optional(int64, 'The generation that this status was worked out from.'),
    startTime: optional(time, 'When the manager first saw the job.'),
    completionTime: optional(time, 'When it ended, well or badly.'),
    desired: count.describe('Nodes that match.'),
    active: optional(count, 'Nodes that are pulling.'),
    succeeded: optional(count, 'Nodes that have the image.'),
    failed: optional(count, 'Nodes that gave up.'),
    failedNodes: optional(z.array(text), 'Their names.'),
    message: optional(text, 'How far the job has come.'),
    conditions: optional(z.array(condition), 'Ready once every node has the image; Reconciling, Stalled while true.'),
  })
  .describe('How far the nodes have come. Written by the workload manager.');

export type ImagePullJobSpec = z.infer<typeof spec>;
export type ImagePullJobStatus = z.infer<typeof status>;
export type ImagePullJob = Custom<ImagePullJobSpec, ImagePullJobStatus>;

export const ImagePullJobs: Kind<ImagePullJob> = {
  group: 'apps.kruise.io',
  version: 'v1beta1',
  olderVersions: ['v1alpha1'],
  kind: 'ImagePullJob',
  plural: 'imagepulljobs',
  namespaced: true,
  description: 'Pulls an image onto nodes before any pod needs it.',
  spec,
  status,
  columns: [
    { name: 'TOTAL', type: 'integer', jsonPath: '.status.desired' },
    { name: 'ACTIVE', type: 'integer', jsonPath: '.status.active' },
    { name: 'SUCCEED', type: 'integer', jsonPath: '.status.succeeded' },
    { name: 'FAILED', type: 'integer', jsonPath: '.status.failed' },
    AGE,
    { name: 'MESSAGE', type: 'string', jsonPath: '.status.message' },
  ],
  check: imagePullJobErrors,
  checkChange: imagePullJobChangeErrors,
};

function imagePullJobErrors({ spec }: ImagePullJob): FieldError[] {
  const { selector, podSelector, pullSecrets = [], completionPolicy: completion = {} } = spec;
  const timeoutSeconds = spec.pullPolicy?.timeoutSeconds ?? PULL_DEFAULTS.timeoutSeconds;
  const deadline = completion.activeDeadlineSeconds;
  return under(
    ['spec'],
    [
      ...imageErrors(spec.image),
      ...pullSecrets.flatMap((name, index) =>
        errorIf(!isDnsSubdomain(name), ['pullSecrets', index], `must be a Secret's name, got ${JSON.stringify(name)}`),
      ),
      ...errorIf(selector && podSelector, ['podSelector'], 'cannot be used with a selector of nodes; keep one'),
      ...errorIf(selector?.names && !isEmptySelector(selector), ['selector'], 'has both names and labels; keep one'),
      ...duplicateErrors(selector?.names ?? [], (index) => ['selector', 'names', index]),
      ...under(['selector'], selectorErrors(selector ?? {})),
      ...under(['podSelector'], selectorErrors(podSelector ?? {})),
      ...(['activeDeadlineSeconds', 'ttlSecondsAfterFinished'] as const).flatMap((field) =>
        errorIf(
          completion.type === 'Never' && completion[field] !== undefined,
          ['completionPolicy', field],
          'must be left out of a job that never completes',
        ),
      ),
      ...errorIf(
        deadline !== undefined && deadline < timeoutSeconds,
        ['completionPolicy', 'activeDeadlineSeconds'],
        `must allow one attempt of ${timeoutSeconds} s, got ${deadline}; raise it, or lower the timeout`,
      ),
    ],
  );
}

function imageErrors(image: string): FieldError[] {
  try {
    parseReference(image, '');
    return [];
  } catch (error) {
    return [{ path: ['image'], message: (error as Error).message.trim() }];
  }
}

function imagePullJobChangeErrors({ spec }: ImagePullJob, { spec: before }: ImagePullJob): FieldError[] {
  const changed = !sameJson(spec.pullSecrets ?? [], before.pullSecrets ?? []);
  return errorIf(changed, ['spec', 'pullSecrets'], PULL_SECRETS_ARE_FIXED);
}
