import { findCondition, isTrue } from '../../api/kubernetes/conditions';
import { Deployments } from '../../api/kubernetes/resources';
import { Crds } from '../../api/schema/crd';
import { managersIn } from '../../api/platform/placement';
import { keyOf } from '../../api/kubernetes/object';
import { rolloutOf } from '../../explain/platform';
import type { Kube } from '../../runtime/kube/client';
import { podsOf } from './installation';
import type { Item } from './stages';
import type { Waiter, Awaited } from './waiter';

/** Waits until the API server serves the kinds that these items define. */
export async function awaitCrds(kube: Kube, items: readonly Item[], waiter: Waiter): Promise<void> {
  let open = items.filter(({ resource }) => resource.kind === Crds.kind).map(({ ref }) => ref);
  await waiter.until(async () => {
    const found = await Promise.all(open.map((ref) => kube.get(Crds, ref)));
    const conditions = new Map(open.map((ref, index) => [ref, found[index]?.status?.conditions]));
    open = open.filter((ref) => !isTrue(conditions.get(ref), 'Established'));
    return open.map((ref): Awaited => {
      const title = `${Crds.kind} ${ref.name}`;
      const { status, message = '' } = findCondition(conditions.get(ref), 'NamesAccepted') ?? {};
      if (status === 'False') return { title, state: 'stalled', reason: 'InvalidSpec', message };
      return { title, state: 'reconciling', reason: 'Installing', message: 'it is not served yet' };
    });
  });
}

/** Waits for the managers among these items. It skips the daemon, because one dead node would block the wait. */
export async function awaitManagers(kube: Kube, items: readonly Item[], waiter: Waiter): Promise<void> {
  const deployed = new Set(
    items.filter(({ resource }) => resource.kind === Deployments.kind).map(({ ref }) => keyOf(ref)),
  );
  const managers = managersIn(kube.mode).filter(({ namespace, deployment }) =>
    deployed.has(keyOf({ namespace, name: deployment })),
  );
  await waiter.until(() =>
    Promise.all(
      managers.map(async (manager): Promise<Awaited> => {
        const { namespace, deployment: name, entry: title } = manager;
        const [deployment, pods] = await Promise.all([
          kube.get(Deployments, { namespace, name }),
          podsOf(kube, manager),
        ]);
        if (!deployment) return { title, state: 'stalled', reason: 'Deleted', message: 'its Deployment is gone' };
        return {
          title,
          hint: `see kubectl -n ${namespace} describe pods`,
          ...rolloutOf(deployment, pods, waiter.clock.now()),
        };
      }),
    ),
  );
}
