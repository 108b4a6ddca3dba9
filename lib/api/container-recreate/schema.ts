import type { ContainerPort, LifecycleHandler } from 'kubernetes-types/core/v1';
import * as z from 'zod';
import { DNS_SUBDOMAIN } from '../kubernetes/names';
import { condition, count, defaulted, int64, optional, text, time, verbatim } from '../schema/fields';
import { type Custom } from '../schema/kind';

export const REQUEST_IS_FIXED = 'cannot be changed; create another request';

const seconds = int64.min(0);

const container = z.strictObject({
  name: text.min(1).max(63).describe('A container of the pod, not an init container.'),
  statusContext: optional(
    z.strictObject({
      containerID: text.describe("The container's ID when the request was made."),
      restartCount: count.describe('Its restart count then.'),
    }),
    'Which instance to replace. Set by the manager.',
  ),
  preStop: optional(verbatim<LifecycleHandler>(), "For the record, set by the manager. The pod's own hook is run."),
  ports: optional(z.array(verbatim<ContainerPort>()), 'For the record, set by the manager beside an HTTP hook.'),
});

export const spec = z
  .strictObject({
    podName: text
      .min(1)
      .max(253)
      .regex(DNS_SUBDOMAIN, 'must be the name of a pod, such as arena-0')
      .describe('A pod of the same namespace.'),
    containers: z.array(container).min(1).max(128).describe('The containers to restart, in order.'),
    strategy: defaulted(
      z.strictObject({
        failurePolicy: defaulted(
          z.enum(['Fail', 'Ignore']),
          'Fail',
          'Fail ends the request at the first container that fails. Ignore goes on.',
        ),
        orderedRecreate: optional(z.boolean(), 'Waits for each container to be back before stopping the next.'),
        forceRecreate: optional(z.boolean(), 'Stops a container even if it has restarted since the request.'),
        terminationGracePeriodSeconds: optional(seconds, "Time for the preStop hook and the stop. Default: the pod's."),
        unreadyGracePeriodSeconds: optional(seconds, 'Keeps the pod unready this long before stopping anything.'),
        minStartedSeconds: optional(count, 'Time that a new container must run to count as a success.'),
      }),
      {},
      'How to restart them.',
    ),
    activeDeadlineSeconds: optional(int64.min(3), 'The request is ended this long after its creation.'),
    ttlSecondsAfterFinished: optional(count, 'The request is deleted this long after it completes.'),
  })
  .meta({
    description: 'What to restart. It cannot be changed.',
    'x-kubernetes-validations': [
      {
        rule: 'self.podName == oldSelf.podName && self.strategy == oldSelf.strategy',
        message: `podName and strategy ${REQUEST_IS_FIXED}`,
      },
    ],
  });

const state = z.strictObject({
  name: text.describe('The container.'),
  phase: z.enum(['Pending', 'Recreating', 'Succeeded', 'Failed']).describe('How far it has come.'),
  message: optional(text, 'Why it failed.'),
  isKilled: optional(z.boolean(), 'The daemon stopped it.'),
});

const replacement = z.strictObject({
  name: text.describe('The container.'),
  containerID: text.describe('The instance that is being replaced.'),
  since: time.describe('When the wait for its replacement began.'),
});

export const status = z
  .strictObject({
    phase: z
      .enum(['', 'Pending', 'Recreating', 'Succeeded', 'Failed', 'Completed'])
      .describe('Pending, Recreating or Completed. Completed does not imply success: read containerRecreateStates.'),
    completionTime: optional(time, 'When the request ended.'),
    message: optional(text, 'Why it ended early. Empty after a normal end.'),
    containerRecreateStates: optional(z.array(state), 'One entry per container.'),
    containerStatusSnapshot: optional(
      z.array(
        z.strictObject({
          name: text.describe('The container.'),
          ready: z.boolean().describe('Whether it is ready.'),
          restartCount: count.describe('Its restart count.'),
          containerID: optional(text, 'Its ID.'),
        }),
      ),
      'The listed containers that have started since the request was made.',
    ),
    conditions: optional(z.array(condition), 'PreRecreateGrace, from the moment the pod was made unready.'),
    shardkit: optional(
      z.strictObject({
        replacing: optional(z.array(replacement), 'Written before each stop, so that no replacement is stopped too.'),
      }),
      'What shardkit adds to the OpenKruise API.',
    ),
  })
  .describe('How far the restart has come. Written by the daemon and the workload manager.');

export type RecreateState = z.infer<typeof state>;
export type Replacement = z.infer<typeof replacement>;
export type RecreateSpec = z.infer<typeof spec>;
export type RecreateStatus = z.infer<typeof status>;
export type ContainerRecreateRequest = Custom<RecreateSpec, RecreateStatus>;
