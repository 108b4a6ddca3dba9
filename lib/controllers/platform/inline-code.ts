import type { DaemonSet } from 'kubernetes-types/apps/v1';
import { ConfigMaps, DaemonSets, Deployments, ReplicaSets, Revisions } from '../../api/kubernetes/resources';
import { INLINE_CODE_LABEL } from '../../api/platform/controller-code';
import type { Kube } from '../../runtime/kube/client';
import type { Manager } from '../../runtime/manager';
import { GRACE_MS, unusedCode } from './policy/inline-code';

/**
 * Deletes a namespace's unused inline-code ConfigMaps, and returns their names. It reads from the API server, because a
 * cache could be stale, and would keep every release's code in memory for one check an hour.
 */
export async function sweep(kube: Kube, namespace: string, nowMs: number): Promise<string[]> {
  const code = await kube.list(ConfigMaps, { namespace, labelSelector: INLINE_CODE_LABEL });
  if (code.length === 0) return [];
  const workloads = [
    ...(await kube.list(Deployments, { namespace })),
    ...(await kube.list(DaemonSets, { namespace })),
    ...(await kube.list(ReplicaSets, { namespace })),
    ...(await kube.list(Revisions, { namespace })).map(({ data }) => data as DaemonSet | undefined),
  ];
  const templates = workloads.map((workload) => workload?.spec?.template);
  const unused = unusedCode({ code: code.map(({ metadata }) => metadata), templates, nowMs });
  for (const ref of unused) await kube.delete(ConfigMaps, ref, { uid: ref.uid, resourceVersion: ref.resourceVersion });
  return unused.map(({ name }) => name);
}

/**
 * Each manager deletes the code of earlier releases, because GitOps tools are told not to prune it and kubectl never
 * does.
 */
export function registerInlineCode(manager: Manager): void {
  const { kube, clock, log, ownNamespace } = manager;
  const queue = manager.control({
    name: 'inline-code',
    workers: 1,
    async reconcile(namespace) {
      const deleted = await sweep(kube, namespace, clock.now());
      if (deleted.length > 0) log.info('Deleted the code of earlier releases', { namespace, configMaps: deleted });
      return { on: 'timer', afterMs: GRACE_MS };
    },
  });
  queue.add(ownNamespace);
}
