import { IS_FIXED } from '../backup';
import { exclusionsOf } from '../backup-scope';
import { cronFaults, timeZoneFaults } from '../cron';
import { sameJson } from '../equality';
import { type Fault, faultIf, under } from '../fault';
import type { GameServerSetSpec } from '../kinds/game-server-set';
import { isDnsSubdomain } from '../names';
import { persistentVolumesOf } from '../server-volumes';

export function backupFaults(spec: GameServerSetSpec): Fault[] {
  const { shardkit, gameServerTemplate: template } = spec;
  if (!shardkit?.backup) return [];
  const { schedule, timeZone, retention, volumes, container, before, after, ...settings } = shardkit.backup;
  const known = persistentVolumesOf(spec);
  const containers = [template?.spec?.containers ?? []].flat().map((one) => one?.name);
  const nameFaults = (field: 'repositorySecret' | 'serviceAccountName'): Fault[] =>
    faultIf(
      settings[field] !== undefined && !isDnsSubdomain(settings[field]),
      [field],
      `must be a name of lower-case letters, digits, "-" and ".", got ${JSON.stringify(settings[field])}`,
    );
  return under(
    ['spec', 'shardkit', 'backup'],
    [
      ...faultIf(known.length === 0, [], 'has nothing to back up; give the servers a persistent volume with files'),
      ...nameFaults('repositorySecret'),
      ...nameFaults('serviceAccountName'),
      ...under(['schedule'], schedule === undefined ? [] : cronFaults(schedule)),
      ...under(['checkSchedule'], settings.checkSchedule === undefined ? [] : cronFaults(settings.checkSchedule)),
      ...under(['timeZone'], timeZoneFaults(timeZone)),
      ...faultIf(
        retention && !Object.values(retention).some((count) => count),
        ['retention'],
        'would keep nothing; set at least one count, such as last: 3',
      ),
      ...(volumes ?? []).flatMap((name, index) =>
        faultIf(
          known.length > 0 && !known.includes(name),
          ['volumes', index],
          `must be one of ${known.join(', ')}, got ${JSON.stringify(name)}`,
        ),
      ),
      ...faultIf(
        container !== undefined && !containers.includes(container),
        ['container'],
        `must be one of ${containers.join(', ')}, got ${JSON.stringify(container)}`,
      ),
      ...exclusionsOf(spec).flatMap((one, index) =>
        'problem' in one ? { path: ['exclude', index], message: one.problem } : [],
      ),
      ...faultIf(before?.[0] === '', ['before'], 'must start with a program'),
      ...faultIf(after?.[0] === '', ['after'], 'must start with a program'),
    ],
  );
}

export function fixedSpecFaults({ spec }: { spec: object }, before: { spec: object }): Fault[] {
  return faultIf(!sameJson(spec, before.spec), ['spec'], IS_FIXED);
}

export const FIXED_SPEC = { 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: `spec ${IS_FIXED}` }] };
