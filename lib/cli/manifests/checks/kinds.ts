import { GameServerSets } from '../../../api/game-server-set';
import { KINDS } from '../../../api/kinds';
import { apiVersionOf, type KubeObject } from '../../../api/kubernetes/object';
import {
  BESIDE_OPENKRUISE,
  GROUPS,
  installMode,
  modeOfApiVersion,
  servedIn,
  STANDALONE,
} from '../../../api/platform/install-mode';
import type { Kind } from '../../../api/schema/kind';
import { closestMatch } from '../../../support/closest-match';
import { errorIf, type FieldError } from '../../../support/field-error';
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

/** Which of our kinds an object is, allowing for typos, and the errors in its `apiVersion` and `kind`. */
export function intendedKindOf(object: Manifest['object']): { kind?: Kind; errors: FieldError[] } {
  const exact = ownKindOf(object);
  if (exact) return { kind: exact, errors: [] };
  const group = object.apiVersion.replace(/\/.*/s, '');
  const name = closestMatch(object.kind, NAMES);
  const kind = KINDS.find((own) => own.kind === name || own.shortNames?.includes(object.kind));
  // Kubernetes has a StatefulSet of its own, and Agones a GameServer and a GameServerSet.
  const builtIn = !group.includes('.') && name !== 'StatefulSet';
  if (!kind || !(builtIn || closestMatch(group, GROUPS))) {
    const choices = KINDS.filter((own) => own.group === group).map((own) => own.kind);
    return { errors: errorIf(group === GameServerSets.group, ['kind'], `must be one of ${choices.join(', ')}`) };
  }
  const mode = installMode(closestMatch(group, GROUPS) === BESIDE_OPENKRUISE.workloadGroup);
  const notServed = (got: string, suggestion: string): string =>
    `${JSON.stringify(got)} is not served; did you mean "${suggestion}"?`;
  return {
    kind,
    errors: [
      ...errorIf(
        !serves(kind, object.apiVersion),
        ['apiVersion'],
        notServed(object.apiVersion, apiVersionOf(servedIn(mode, kind))),
      ),
      ...errorIf(object.kind !== kind.kind, ['kind'], notServed(object.kind, kind.kind)),
    ],
  };
}
