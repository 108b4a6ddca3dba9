import { type FieldError, errorIf } from '../../../support/field-error';
import {
  BESIDE_OPENKRUISE,
  GROUPS,
  installMode,
  modeOfApiVersion,
  servedIn,
  STANDALONE,
} from '../../../api/platform/install-mode';
import type { Kind } from '../../../api/schema/kind';
import { KINDS } from '../../../api/kinds';
import { GameServerSets } from '../../../api/game-server-set/schema';
import { nearMiss } from '../../../support/near-miss';
import { apiVersionOf, type KubeObject } from '../../../api/kubernetes/object';
import type { Manifest } from '../manifest';

function serves(kind: Kind, apiVersion: string | undefined): boolean {
  const { group, version, olderVersions = [] } = servedIn(modeOfApiVersion(apiVersion) ?? STANDALONE, kind);
  return [version, ...olderVersions].some((one) => apiVersion === `${group}/${one}`);
}

/** Which of our kinds an object is, in any version that is served. */
export function ownKindOf({ apiVersion, kind }: KubeObject): Kind | undefined {
  return KINDS.find((own) => own.kind === kind && serves(own, apiVersion));
}

const NAMES = KINDS.map(({ kind }) => kind);

/** The kind of ours that an object is or was meant to be, and what is wrong with how it says so. */
export function meantKindOf(object: Manifest['object']): { kind?: Kind; errors: FieldError[] } {
  const exact = ownKindOf(object);
  if (exact) return { kind: exact, errors: [] };
  const group = object.apiVersion.split('/')[0]!;
  const name = nearMiss(object.kind, NAMES);
  const kind = KINDS.find((own) => own.kind === name || own.shortNames?.includes(object.kind));
  // Kubernetes has a StatefulSet of its own, and Agones a GameServer and a GameServerSet.
  const builtIn = !group.includes('.') && name !== 'StatefulSet';
  if (!kind || !(builtIn || nearMiss(group, GROUPS))) {
    const choices = KINDS.filter((own) => own.group === group).map((own) => own.kind);
    return { errors: errorIf(group === GameServerSets.group, ['kind'], `must be one of ${choices.join(', ')}`) };
  }
  const mode = installMode(nearMiss(group, GROUPS) === BESIDE_OPENKRUISE.workloadGroup);
  const slip = (got: string, meant: string): string => `${JSON.stringify(got)} is not served; did you mean "${meant}"?`;
  return {
    kind,
    errors: [
      ...errorIf(
        !serves(kind, object.apiVersion),
        ['apiVersion'],
        slip(object.apiVersion, apiVersionOf(servedIn(mode, kind))),
      ),
      ...errorIf(object.kind !== kind.kind, ['kind'], slip(object.kind, kind.kind)),
    ],
  };
}
