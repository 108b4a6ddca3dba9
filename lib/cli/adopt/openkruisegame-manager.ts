// Stops and removes OpenKruiseGame's manager and webhooks, and saves a copy for a rollback.
import type { Deployment } from 'kubernetes-types/apps/v1';
import type { Pod } from 'kubernetes-types/core/v1';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { keyOf, type KubeObject, type Stored } from '../../api/kubernetes/object';
import {
  Deployments,
  MutatingWebhooks,
  Pods,
  Secrets,
  ServiceAccounts,
  Services,
  ValidatingWebhooks,
} from '../../api/kubernetes/resources';
import { formatSelector } from '../../api/kubernetes/selector';
import { GAME_MANAGER, KEDA_SERVICE } from '../../api/platform/game-manager';
import { isForeign, OPENKRUISE_GAME } from '../../api/platform/rivals';
import { findRivals } from '../../runtime/installation';
import type { Kube } from '../../runtime/kube/client';
import { counted } from '../../support/wording';
import type { ProgressPoller } from '../operations/progress-poller';

const POD_WEBHOOK = { name: OPENKRUISE_GAME.webhooks };
const SET_WEBHOOK = { name: 'kruise-game-validating-webhook' };

/** The saved copy. It is a Secret, because the Deployment may have cloud credentials in its environment. */
export const ROLLBACK_SECRET = { namespace: GAME_MANAGER.namespace, name: 'shardkit-retired-openkruisegame' };

/** Finds OpenKruiseGame's Deployment. Throws if it runs under another name, because we could not detect or stop it. */
export async function findOpenKruiseGameManager(kube: Kube): Promise<Stored<Deployment> | undefined> {
  const found = (await findRivals(kube, [OPENKRUISE_GAME])).find(isForeign);
  if (found) return found.workload as Stored<Deployment>;
  const ref = (await kube.get(MutatingWebhooks, POD_WEBHOOK))?.webhooks?.[0]?.clientConfig.service;
  const matchLabels = ref && (await kube.get(Services, ref))?.spec?.selector;
  const [pod] = matchLabels ? await runningPods(kube, ref.namespace, { matchLabels }) : [];
  if (!pod) return undefined;
  throw new Error(
    `nothing was changed: OpenKruiseGame's manager runs as the pod ${keyOf(pod.metadata)}, but not from a Deployment ` +
      `named ${OPENKRUISE_GAME.name}; scale it to 0 yourself, and run adopt again`,
  );
}

/**
 * Afterwards, OpenKruiseGame's webhook blocks only new game pods, which would get no ports until we have taken over.
 */
export async function stopOpenKruiseGameManager(
  kube: Kube,
  manager: Stored<Deployment> | undefined,
  poller: ProgressPoller,
): Promise<void> {
  const runs = manager && manager.spec?.replicas !== 0;
  if (runs || !(await kube.get(Secrets, ROLLBACK_SECRET))) await save(kube, manager);
  if (runs) await kube.patch(Deployments, manager.metadata, { spec: { replicas: 0 } });
  await poller.until(async () => {
    const pods = manager ? await runningPods(kube, manager.metadata.namespace, manager.spec!.selector) : [];
    const [title, message] = ["OpenKruiseGame's manager", `${counted(pods.length, 'pod')} left`];
    return pods.length > 0 ? [{ title, state: 'reconciling', reason: 'Stopping', message }] : [];
  });

  // With no manager to answer, this webhook would block the edits that fix a set that cannot be adopted.
  await kube.delete(ValidatingWebhooks, SET_WEBHOOK);
  const configuration = await kube.get(MutatingWebhooks, POD_WEBHOOK);
  if (!configuration) return;
  const webhooks = configuration.webhooks?.map((webhook) => ({
    ...webhook,
    rules: webhook.rules?.map((rule) => ({ ...rule, operations: ['CREATE'] })),
  }));
  await kube.replace(MutatingWebhooks, { ...configuration, webhooks });
}

/** The Deployment is deleted last, because our controllers start as soon as it is gone. */
export async function removeOpenKruiseGameManager(kube: Kube, manager: Stored<Deployment> | undefined): Promise<void> {
  await kube.delete(MutatingWebhooks, POD_WEBHOOK);
  if (manager) await kube.delete(Deployments, manager.metadata, { uid: manager.metadata.uid });
}

async function runningPods(kube: Kube, namespace: string | undefined, selector: LabelSelector): Promise<Stored<Pod>[]> {
  const pods = await kube.list(Pods, { namespace, labelSelector: formatSelector(selector) });
  return pods.filter(({ status }) => status?.phase !== 'Failed' && status?.phase !== 'Succeeded');
}

async function save(kube: Kube, manager: Stored<Deployment> | undefined): Promise<void> {
  const { namespace } = manager?.metadata ?? OPENKRUISE_GAME;
  // Save the ServiceAccount and the Service too: the platform reuses them, so `shardkit uninstall` deletes them.
  const [scaler, account, ...webhooks] = await Promise.all([
    kube.get(Services, { namespace, name: KEDA_SERVICE }),
    kube.get(ServiceAccounts, { namespace, name: GAME_MANAGER.serviceAccount }),
    kube.get(MutatingWebhooks, POD_WEBHOOK),
    kube.get(ValidatingWebhooks, SET_WEBHOOK),
  ]);
  if (!manager && !webhooks.some(Boolean)) return;
  const service = scaler && { ...scaler, spec: { ...scaler.spec, clusterIP: undefined, clusterIPs: undefined } };
  const items = [service, account, ...webhooks, manager].flatMap((object) => (object ? [asManifest(object)] : []));
  const manifests = Buffer.from(JSON.stringify({ apiVersion: 'v1', kind: 'List', items })).toString('base64');
  await kube.patch(
    Secrets,
    ROLLBACK_SECRET,
    { metadata: ROLLBACK_SECRET, data: { manifests } },
    { type: 'apply', force: true },
  );
}

function asManifest({ metadata, status, ...rest }: Stored<KubeObject> & { status?: unknown }): KubeObject {
  const { name, namespace, labels, annotations } = metadata;
  return { ...rest, metadata: { name, namespace, labels, annotations } };
}
