import { AllocatorClient } from '../../lib/api/allocation/client';
import { ConfigMaps } from '../../lib/api/kubernetes/resources';
import { api } from './api';
import { eventually } from './eventually';
import type { TestNamespace } from './namespace';
import type { Scope } from './scope';

export async function tokenOf(namespace: string, name: string): Promise<string> {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  return (await api.request('POST', path, { body: { spec: {} } })).status.token;
}

/** The token of an account that may allocate from every set in the scope. */
export async function matchmakerOf(scope: TestNamespace) {
  const metadata = { name: 'any-set' };
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const rules = [{ apiGroups: ['game.kruise.io'], resources: ['gameserversets/allocate'], verbs: ['create'] }];
  const subjects = [{ kind: 'ServiceAccount', ...scope.ref('any-set') }];
  await scope.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata });
  await scope.apply({ apiVersion, kind: 'Role', metadata, rules });
  await scope.apply({
    apiVersion,
    kind: 'RoleBinding',
    metadata,
    subjects,
    roleRef: { kind: 'Role', name: 'any-set' },
  });
  return tokenOf(scope.namespace, 'any-set');
}

/** Where one replica's endpoint is, and what to trust there. The scope must have a set. */
export async function endpointOf(scope: Scope, replica = scope.game) {
  const ca = await eventually(async () => (await scope.get(ConfigMaps, 'shardkit-allocator')).data['ca.crt']);
  return {
    ca,
    url: `https://127.0.0.1:${replica.launch.ports.allocator}`,
    servername: `kruise-game-allocator.${scope.home}.svc`,
  };
}

export async function clientOf(scope: Scope, token: string, replica = scope.game) {
  const client = new AllocatorClient({ namespace: scope.namespace, token, ...(await endpointOf(scope, replica)) });
  scope.atEnd(() => client.close());
  return client;
}
