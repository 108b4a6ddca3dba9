import { findCondition, isTrue } from '../../api/kubernetes/conditions';
import { keyOf } from '../../api/kubernetes/object';
import { Deployments } from '../../api/kubernetes/resources';
import { managersIn } from '../../api/platform/placement';
import { Crds } from '../../api/schema/crd';
import { rolloutOf } from '../../explain/platform';
import type { Kube } from '../../runtime/kube/client';
import { firstFew } from '../../support/wording';
import { printWarning } from '../common/print';
import type { Applier } from './applier';
import { podsOf } from './installation';
import type { ProgressPoller, WaitProgress } from './progress-poller';
import { awaitGone, type RemovableObject, RUNNING } from './removal';
import type { DeployStages, ResolvedManifest } from './stages';

/** Applies all but the games, waits for the CRDs and the managers, and then deletes what `findObsolete` found. */
export async function rollOutPlatform(
  kube: Kube,
  { foundation, platform }: DeployStages,
  obsolete: readonly RemovableObject[],
  applier: Applier,
  poller: ProgressPoller,
): Promise<void> {
  const { dryRun } = applier;
  await applier.apply(foundation);
  if (!dryRun) await awaitCrds(kube, foundation, poller);
  await applier.apply(platform);
  if (!dryRun) await awaitManagers(kube, platform, poller);

  const running = obsolete.filter(({ resource }) => RUNNING.includes(resource));
  await applier.prune(running);
  const left = async (): Promise<RemovableObject[]> => {
    const found = await Promise.all(running.map(({ resource, metadata }) => kube.get(resource, metadata)));
    return running.filter((_, index) => found[index]);
  };
  const remaining = dryRun ? [] : await awaitGone(left, poller.clock);
  if (remaining.length > 0) printWarning(poller.output, `the pods of ${firstFew(remaining)} did not stop; going on`);
  await applier.prune(obsolete.filter((one) => !running.includes(one)));
}

/** Waits until the API server serves the kinds that these items define. */
async function awaitCrds(kube: Kube, items: readonly ResolvedManifest[], poller: ProgressPoller): Promise<void> {
  let open = items.filter(({ resource }) => resource.kind === Crds.kind).map(({ ref }) => ref);
  await poller.until(async () => {
    const found = await Promise.all(open.map((ref) => kube.get(Crds, ref)));
    const conditions = new Map(open.map((ref, index) => [ref, found[index]?.status?.conditions]));
    open = open.filter((ref) => !isTrue(conditions.get(ref), 'Established'));
    return open.map((ref): WaitProgress => {
      const title = `${Crds.kind} ${ref.name}`;
      const { status, message = '' } = findCondition(conditions.get(ref), 'NamesAccepted') ?? {};
      if (status === 'False') return { title, state: 'stalled', reason: 'InvalidSpec', message };
      return { title, state: 'reconciling', reason: 'Installing', message: 'it is not served yet' };
    });
  });
}

/** Waits for the managers among these items. It skips the daemon, because one dead node would block the wait. */
async function awaitManagers(kube: Kube, items: readonly ResolvedManifest[], poller: ProgressPoller): Promise<void> {
  const deployed = new Set(
    items.filter(({ resource }) => resource.kind === Deployments.kind).map(({ ref }) => keyOf(ref)),
  );
  const managers = managersIn(kube.mode).filter(({ namespace, deployment }) =>
    deployed.has(keyOf({ namespace, name: deployment })),
  );
  await poller.until(() =>
    Promise.all(
      managers.map(async (manager): Promise<WaitProgress> => {
        const { namespace, deployment: name, entry: title } = manager;
        const [deployment, pods] = await Promise.all([
          kube.get(Deployments, { namespace, name }),
          podsOf(kube, manager),
        ]);
        if (!deployment) return { title, state: 'stalled', reason: 'Deleted', message: 'its Deployment is gone' };
        return {
          title,
          hint: `see kubectl -n ${namespace} describe pods`,
          ...rolloutOf(deployment, pods, poller.clock.now()),
        };
      }),
    ),
  );
}
