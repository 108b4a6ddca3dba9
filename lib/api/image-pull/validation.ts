import { sameJson } from '../../support/equality';
import { type FieldError, errorIf, under } from '../../support/field-error';
import { parseReference } from '../../support/image-reference';
import type { ImagePullJob } from './image-pull-job';
import type { NodeImage } from './node-image';
import { isDnsSubdomain } from '../kubernetes/names';
import { PULL_DEFAULTS } from './fields';
import { isEmptySelector } from '../kubernetes/selector';
import { repeatErrors } from '../schema/duplicates';
import { selectorErrors } from '../schema/selector-validation';

export const MAX_NODE_IMAGES = 256;
export const PULL_SECRETS_ARE_FIXED = 'cannot be changed; delete the job and create it again';

export function imagePullJobErrors({ spec }: ImagePullJob): FieldError[] {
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
      ...repeatErrors(selector?.names ?? [], (index) => ['selector', 'names', index]),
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

export function imagePullJobChangeErrors({ spec }: ImagePullJob, { spec: before }: ImagePullJob): FieldError[] {
  const changed = !sameJson(spec.pullSecrets ?? [], before.pullSecrets ?? []);
  return errorIf(changed, ['spec', 'pullSecrets'], PULL_SECRETS_ARE_FIXED);
}

export function nodeImageErrors({ spec }: NodeImage): FieldError[] {
  const images = Object.entries((spec as NodeImage['spec'] | undefined)?.images ?? {});
  const errors = images.flatMap(([name, { tags }]) => [
    ...errorIf(name === '', [name], 'must be the name of a repository'),
    ...repeatErrors(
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
