import type { APIGroupList } from 'kubernetes-types/meta/v1';
import { Nodes } from '../../api/kubernetes/resources';
import { checkKind, checkSocket, type ClusterFacts, shapeOf } from '../../explain/cluster-fit';
import type { Kube } from '../../runtime/kube/client';
import { ifAllowed } from '../../runtime/kube/error';
import { printWarning } from '../common/print';
import type { Output } from '../common/terminal';
import type { Manifest } from '../manifests';

export async function readClusterFacts(kube: Kube): Promise<ClusterFacts> {
  const [{ gitVersion }, { groups }, nodes] = await Promise.all([
    kube.request<{ gitVersion: string }>({ method: 'GET', path: '/version' }),
    kube.request<APIGroupList>({ method: 'GET', path: '/apis' }),
    ifAllowed(kube.list(Nodes)),
  ]);
  return { version: gitVersion, apiGroups: groups.map(({ name }) => name), nodes };
}

/** Throws if the manifests hold a platform that would not work on this cluster, and warns of lesser misfits. */
export async function requirePlatformFits(kube: Kube, manifests: readonly Manifest[], err: Output): Promise<void> {
  const platform = shapeOf(manifests.map(({ object }) => object));
  if (!platform) return;
  const facts = await readClusterFacts(kube);
  for (const { level, message } of [checkKind(facts, platform), checkSocket(facts, platform)]) {
    if (level === 'problem') throw new Error(`nothing was changed: ${message}`);
    if (level === 'warning') printWarning(err, message);
  }
}
