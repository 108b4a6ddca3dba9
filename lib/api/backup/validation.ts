import { cronErrors, timeZoneErrors } from '../../support/cron';
import { sameJson } from '../../support/equality';
import { errorIf, type FieldError, under } from '../../support/field-error';
import type { GameServerSetSpec } from '../game-server-set/schema';
import { persistentVolumesOf } from '../game-server-set/server-volumes';
import { isDnsSubdomain } from '../kubernetes/names';
import { IS_FIXED } from './index';
import { exclusionsOf } from './scope';

export function backupErrors(spec: GameServerSetSpec): FieldError[] {
  const { shardkit, gameServerTemplate: template } = spec;
  if (!shardkit?.backup) return [];
  const { schedule, timeZone, retention, volumes, container, before, after, ...settings } = shardkit.backup;
  const known = persistentVolumesOf(spec);
  const containers = [template?.spec?.containers ?? []].flat().map((one) => one?.name);
  const nameErrors = (field: 'repositorySecret' | 'serviceAccountName'): FieldError[] =>
    errorIf(
      settings[field] !== undefined && !isDnsSubdomain(settings[field]),
      [field],
      `must be a name of lower-case letters, digits, "-" and ".", got ${JSON.stringify(settings[field])}`,
    );
  return under(
    ['spec', 'shardkit', 'backup'],
    [
      ...errorIf(known.length === 0, [], 'has nothing to back up; give the servers a persistent volume with files'),
      ...nameErrors('repositorySecret'),
      ...nameErrors('serviceAccountName'),
      ...under(['schedule'], schedule === undefined ? [] : cronErrors(schedule)),
      ...under(['checkSchedule'], settings.checkSchedule === undefined ? [] : cronErrors(settings.checkSchedule)),
      ...under(['timeZone'], timeZoneErrors(timeZone)),
      ...errorIf(
        retention && !Object.values(retention).some((count) => count),
        ['retention'],
        'would keep nothing; set at least one count, such as last: 3',
      ),
      ...(volumes ?? []).flatMap((name, index) =>
        errorIf(
          known.length > 0 && !known.includes(name),
          ['volumes', index],
          `must be one of ${known.join(', ')}, got ${JSON.stringify(name)}`,
        ),
      ),
      ...errorIf(
        container !== undefined && !containers.includes(container),
        ['container'],
        `must be one of ${containers.join(', ')}, got ${JSON.stringify(container)}`,
      ),
      ...exclusionsOf(spec).flatMap((one, index) =>
        'problem' in one ? { path: ['exclude', index], message: one.problem } : [],
      ),
      ...errorIf(before?.[0] === '', ['before'], 'must start with a program'),
      ...errorIf(after?.[0] === '', ['after'], 'must start with a program'),
    ],
  );
}

export function fixedSpecErrors({ spec }: { spec: object }, before: { spec: object }): FieldError[] {
  return errorIf(!sameJson(spec, before.spec), ['spec'], IS_FIXED);
}

export const FIXED_SPEC = { 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: `spec ${IS_FIXED}` }] };
