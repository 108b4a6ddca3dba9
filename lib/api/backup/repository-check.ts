import * as z from 'zod';
import { errorIf } from '../../support/field-error';
import { condition, count, int64, optional, text, time } from '../schema/fields';
import { AGE, type Custom, type Kind } from '../schema/kind';
import { FIXED_SPEC, fixedSpecErrors } from './validation';

/** So that daily checks read all the data once a week. */
export const CHECK_PARTS = 7;

const spec = z
  .strictObject({
    set: text
      .max(63)
      .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'must be the name of a GameServerSet')
      .describe('The set whose repository is read. It must have spec.shardkit.backup.'),
    listOnly: optional(z.boolean(), 'Brings the GameServerBackups in line with the repository, and checks no data.'),
    part: optional(count.min(1).max(CHECK_PARTS), 'Reads only this seventh of a large repository. Default: all of it.'),
  })
  .meta({ description: 'What to check. It cannot be changed.', ...FIXED_SPEC });

const status = z
  .strictObject({
    phase: z.enum(['Pending', 'Running', 'Succeeded', 'Failed']).describe('Pending, Running, Succeeded or Failed.'),
    observedGeneration: optional(int64, 'The generation that this status is about.'),
    conditions: optional(z.array(condition), 'Ready, with Reconciling until the end, and Stalled after a failure.'),
    startTime: optional(time, 'When its turn came.'),
    completionTime: optional(time, 'When it ended.'),
    repositorySecret: optional(text, 'The Secret that names the repository.'),
    job: optional(text, 'The Job, once it has been made.'),
  })
  .describe('How the check went. Written by the game manager.');

export type CheckStatus = z.infer<typeof status>;
export type RepositoryCheck = Custom<z.infer<typeof spec>, CheckStatus>;

export const RepositoryChecks: Kind<RepositoryCheck> = {
  group: 'shardkit.dev',
  version: 'v1alpha1',
  kind: 'RepositoryCheck',
  plural: 'repositorychecks',
  namespaced: true,
  description: "One reading of a set's backup repository: which backups it holds, and whether their data is whole.",
  spec,
  status,
  columns: [
    { name: 'SET', type: 'string', jsonPath: '.spec.set' },
    { name: 'PHASE', type: 'string', jsonPath: '.status.phase' },
    { name: 'TIME', type: 'string', jsonPath: '.status.startTime' },
    AGE,
    { name: 'STATUS', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1 },
  ],
  check: ({ spec }) =>
    errorIf(spec.listOnly && spec.part, ['spec', 'part'], 'cannot be given together with listOnly; remove one'),
  checkChange: fixedSpecErrors,
};
