import { errorIf, type FieldError, under } from '../../support/field-error';
import { quoted } from '../../support/wording';
import { SERVER_INFO } from '../game-server/keys';
import { idOf, isDnsLabel, isDnsSubdomain } from '../kubernetes/names';
import { duplicateErrors } from '../schema/duplicates';
import type { GameServerSet } from './schema';
import { ONE_SERVER_ONLY } from './schema';
import { existingClaimsOf } from './server-volumes';

export function existingClaimErrors({ metadata, spec }: GameServerSet): FieldError[] {
  const claims = existingClaimsOf(spec);
  if (claims.length === 0) return [];
  const { volumeClaimTemplates = [], spec: pod } = spec.gameServerTemplate ?? {};
  const templates = volumeClaimTemplates.map((one) => one?.metadata?.name);
  const taken = [SERVER_INFO.volume, ...templates, ...[pod?.volumes ?? []].flat().map((one) => one?.name)];
  const ofEntries = claims.flatMap(({ volume, claimName }, index) => [
    ...errorIf(
      !isDnsLabel(volume),
      [index, 'volume'],
      `must be at most 63 lower-case letters, digits and "-", got ${quoted(volume)}`,
    ),
    ...errorIf(
      taken.includes(volume),
      [index, 'volume'],
      `"${volume}" is also the name of a volume or a claim template; remove or rename one`,
    ),
    ...errorIf(
      !isDnsSubdomain(claimName),
      [index, 'claimName'],
      `must be a name of lower-case letters, digits, "-" and ".", got ${quoted(claimName)}`,
    ),
    ...errorIf(
      templates.some((template) => idOf(`${template}-${metadata?.name}`, claimName) !== undefined),
      [index, 'claimName'],
      `"${claimName}" would also be made from one of the set's claim templates; rename the template`,
    ),
  ]);
  const repeated = (['volume', 'claimName'] as const).flatMap((field) =>
    duplicateErrors(
      claims.map((claim) => claim[field]),
      (index) => [index, field],
      'list it once',
    ),
  );
  return [
    ...under(['spec', 'shardkit', 'existingClaims'], [...ofEntries, ...repeated]),
    ...errorIf((spec.replicas ?? 0) > 1, ['spec', 'replicas'], ONE_SERVER_ONLY),
    ...errorIf((spec.shardkit?.autoscaling?.max ?? 0) > 1, ['spec', 'shardkit', 'autoscaling', 'max'], ONE_SERVER_ONLY),
  ];
}
