// The platform's objects that an install of OpenKruise or OpenKruiseGame has too, under the same names.
import { GameServerSets } from '../game-server-set';
import { KINDS } from '../kinds';
import type { Ref, Resource } from '../kubernetes/object';
import { Namespaces, ServiceAccounts } from '../kubernetes/resources';
import { crdNameOf, Crds } from '../schema/crd';
import type { Kind } from '../schema/kind';
import { GAME_MANAGER } from './game-manager';
import { type InstallMode, STANDALONE } from './install-mode';
import { type FoundRival, OPENKRUISE, OPENKRUISE_GAME } from './rivals';

export interface Shared {
  /** The kinds whose CRDs are shared. */
  readonly kinds: readonly Kind[];
  readonly namespaces: readonly string[];
  /** The game manager's service account. */
  readonly account?: Ref;
}

export const NOTHING_SHARED: Shared = { kinds: [], namespaces: [] };

export function sharedWith(foreign: readonly Pick<FoundRival, 'rival'>[], mode: InstallMode): Shared {
  const rivals = foreign.map(({ rival }) => rival);
  const withKruise = !mode.besideOpenKruise && rivals.some((rival) => OPENKRUISE.includes(rival));
  const withGame = rivals.includes(OPENKRUISE_GAME);
  return {
    kinds: KINDS.filter(
      ({ group }) => (withKruise && group === STANDALONE.workloadGroup) || (withGame && group === GameServerSets.group),
    ),
    namespaces: [
      ...(withKruise ? [STANDALONE.workloadNamespace, STANDALONE.pullSecretNamespace] : []),
      ...(withGame ? [GAME_MANAGER.namespace] : []),
    ],
    account: withGame ? { namespace: GAME_MANAGER.namespace, name: GAME_MANAGER.serviceAccount } : undefined,
  };
}

export function objectsOf({ kinds, namespaces, account }: Shared): { resource: Resource; ref: Ref }[] {
  return [
    ...kinds.map((kind) => ({ resource: Crds, ref: { name: crdNameOf(kind) } })),
    ...namespaces.map((name) => ({ resource: Namespaces, ref: { name } })),
    ...(account ? [{ resource: ServiceAccounts, ref: account }] : []),
  ];
}

export function unsharedKinds({ kinds }: Shared): Kind[] {
  return KINDS.filter((kind) => !kinds.includes(kind));
}
