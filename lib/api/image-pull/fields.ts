import * as z from 'zod';
import { optional, stringMap } from '../schema/fields';

// What an ImagePullJob hands to a NodeImage unchanged.

export const imagePullPolicy = z.enum(['Always', 'IfNotPresent']);

export const sandboxConfig = optional(
  z.strictObject({
    labels: optional(stringMap, 'Labels of the pull.'),
    annotations: optional(stringMap, 'Annotations of the pull.'),
  }),
  'Passed on to the container runtime.',
);

export const PULL_DEFAULTS = { timeoutSeconds: 600, backoffLimit: 3 } as const;

export const PULL_DOC = {
  imagePullPolicy: 'IfNotPresent (default) succeeds at once where the node has the image. Always asks the registry.',
  timeoutSeconds: 'Limit for one attempt.',
  backoffLimit: 'Retries after the first attempt.',
};
