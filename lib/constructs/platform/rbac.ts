import type { Construct } from 'constructs';
import type { ServiceAccount } from 'kubernetes-types/core/v1';
import { ALLOCATOR } from '../../api/allocation';
import { type InstallMode, servedIn } from '../../api/platform/install-mode';
import { NO_PRUNING } from '../../api/game-server/keys';
import { KINDS } from '../../api/kinds';
import { GameServerSets } from '../../api/game-server-set/schema';
import { GAME_MANAGER } from '../../api/platform/game-manager';
import { may, type Right, selectorOf } from '../../api/platform/process';
import type { Ref } from '../../api/kubernetes/object';
import { addObject } from './objects';

const RBAC = 'rbac.authorization.k8s.io';
const apiVersion = `${RBAC}/v1`;

/** Who a process is to the API server, and what it may do. */
export interface Identity {
  /** Its roles are named `shardkit-<entry>`. */
  readonly entry: string;
  readonly namespace: string;
  readonly serviceAccount: string;
  readonly clusterRights: readonly Right[];
  readonly namespaceRights: readonly Right[];
}

export function addIdentity(scope: Construct, identity: Identity): void {
  const { entry, namespace, serviceAccount } = identity;
  // OpenKruiseGame's manager may run under this account too, and its token would end with it.
  const isShared = serviceAccount === GAME_MANAGER.serviceAccount;
  // The guard of what is shared selects the account by this label.
  const marks = isShared && { labels: selectorOf(identity), annotations: NO_PRUNING };
  addObject<ServiceAccount>(scope, {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: serviceAccount, namespace, ...marks },
  });
  const name = `shardkit-${entry}`;
  addRole(scope, identity, { name }, identity.clusterRights);
  addRole(scope, identity, { name, namespace }, identity.namespaceRights);
}

/** A role and its binding, for the whole cluster unless `metadata` has a namespace. */
export function addRole(
  scope: Construct,
  holder: Pick<Identity, 'namespace' | 'serviceAccount'>,
  metadata: Ref,
  rules: readonly Right[],
): void {
  if (rules.length === 0) return;
  const kind = metadata.namespace ? 'Role' : 'ClusterRole';
  const subjects = [{ kind: 'ServiceAccount', name: holder.serviceAccount, namespace: holder.namespace }];
  const roleRef = { apiGroup: RBAC, kind, name: metadata.name };
  addObject(scope, { apiVersion, kind, metadata, rules });
  addObject(scope, { apiVersion, kind: `${kind}Binding`, metadata, roleRef, subjects });
}

/** A probe marker runs commands in pods, which is more than the built-in roles should hand out by the way. */
const WITHHELD_KINDS = ['PodProbeMarker'];
const READ = ['get', 'list', 'watch'];
const WRITE = ['create', 'update', 'patch', 'delete', 'deletecollection'];

/** Extends the built-in `view`, `edit` and `admin` roles to our namespaced kinds. Status stays the controllers'. */
export function addUserRoles(scope: Construct, mode: InstallMode): void {
  const kinds = KINDS.filter(({ namespaced, kind }) => namespaced && !WITHHELD_KINDS.includes(kind)).map((kind) =>
    servedIn(mode, kind),
  );
  const roles = [
    { name: 'view', partOf: ['view', 'edit', 'admin'], verbs: READ },
    { name: 'edit', partOf: ['edit', 'admin'], verbs: [...READ, ...WRITE] },
  ];
  for (const { name, partOf, verbs } of roles) {
    const labels = Object.fromEntries(partOf.map((role) => [`${RBAC}/aggregate-to-${role}`, 'true']));
    const rules = kinds.flatMap(({ group, plural, scalable }) => [
      { apiGroups: [group], resources: scalable ? [plural, `${plural}/scale`] : [plural], verbs },
      { apiGroups: [group], resources: [`${plural}/status`], verbs: ['get'] },
    ]);
    const allocating = name === 'edit' ? [may(['create'], GameServerSets, { subresource: ALLOCATOR.subresource })] : [];
    const metadata = { name: `shardkit-${name}`, labels };
    addObject(scope, { apiVersion, kind: 'ClusterRole', metadata, rules: [...rules, ...allocating] });
  }
}
