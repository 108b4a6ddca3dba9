// Checks that ask the API server what it would admit. Every request is a dry run.
import type { Pod } from 'kubernetes-types/core/v1';
import { GameServerSets } from '../../api/game-server-set';
import type { KubeObject, Resource } from '../../api/kubernetes/object';
import { Namespaces, Pods } from '../../api/kubernetes/resources';
import { GAME_MANAGER, GAME_SERVER_SET_WEBHOOK } from '../../api/platform/game-manager';
import { STATEFUL_SET_WEBHOOK } from '../../api/platform/workload-manager';
import { StatefulSets } from '../../api/stateful-set';
import type { CheckResult } from '../../explain/cluster-fit';
import { isDown, isManager } from '../../explain/platform';
import type { Kube } from '../../runtime/kube/client';
import { hasCode, type KubeError } from '../../runtime/kube/error';
import type { DoctorSubject } from './subject';

const NAME = 'shardkit-doctor';
const ENFORCE = 'pod-security.kubernetes.io/enforce';

async function refusalOf(kube: Kube, kind: Resource, namespace: string, spec: unknown): Promise<KubeError | undefined> {
  try {
    await kube.create(kind, { metadata: { namespace, name: NAME }, spec } as KubeObject, { dryRun: true });
    return undefined;
  } catch (error) {
    if (hasCode(error, 400, 403, 404, 422)) return error;
    throw error;
  }
}

/** A pod that the restricted level admits, but for its host port. */
const WITH_HOST_PORT: Pod['spec'] = {
  securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
  containers: [
    {
      name: 'game',
      image: NAME,
      ports: [{ containerPort: 8000, hostPort: 8000 }],
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    },
  ],
};

/** A trial pod also finds a level that is the cluster's default, which no label shows. */
export async function checkPodSecurity({ kube, namespace, platform }: DoctorSubject): Promise<CheckResult> {
  const { workloadNamespace } = kube.mode;
  const refusal = await refusalOf(kube, Pods, namespace, WITH_HOST_PORT);
  const level = (await kube.get(Namespaces, { name: workloadNamespace }))?.metadata.labels?.[ENFORCE];
  const label = (name: string): string => `kubectl label --overwrite namespace ${name} ${ENFORCE}=privileged`;
  if (platform?.socket && level && level !== 'privileged') {
    const message = `namespace ${workloadNamespace} enforces ${level}, which refuses the node daemon`;
    return { level: 'problem', message: `${message}; set daemon: false, or run ${label(workloadNamespace)}` };
  }
  if (!refusal) return { level: 'ok', message: `namespace ${namespace} admits pods with host ports` };
  if (!refusal.message.includes('violates PodSecurity')) {
    return { level: 'skipped', message: `a trial pod was refused for another reason: ${refusal.message}` };
  }
  const remedy = `use Network.nodePort() or a load balancer, or run ${label(namespace)}`;
  return { level: 'warning', message: `namespace ${namespace} refuses host ports; ${remedy}` };
}

/** Two containers of one name pass the CRDs, and only our webhooks refuse them. */
const INVALID = {
  metadata: { labels: { app: NAME } },
  spec: { containers: Array(2).fill({ name: 'game', image: NAME }) },
};
const TRIALS = [
  { webhook: GAME_SERVER_SET_WEBHOOK, kind: GameServerSets, spec: { replicas: 0, gameServerTemplate: INVALID } },
  {
    webhook: STATEFUL_SET_WEBHOOK,
    kind: StatefulSets,
    spec: { replicas: 0, selector: { matchLabels: INVALID.metadata.labels }, template: INVALID },
  },
];

/** The webhooks fail open, so an invalid set that is admitted shows that the API server did not reach one. */
export async function checkWebhooks({ kube, namespace, health }: DoctorSubject): Promise<CheckResult> {
  const port = GAME_MANAGER.ports.webhook;
  const managers = health.filter(isManager);
  if (managers.some((part) => isDown(part) || part.state === 'standing-down')) {
    return {
      level: 'skipped',
      message: `it needs both managers at work; the API server must reach port ${port} of their pods`,
    };
  }
  const refusals = await Promise.all(TRIALS.map(({ kind, spec }) => refusalOf(kube, kind, namespace, spec)));
  const missed = TRIALS.filter((_, index) => !refusals[index]).map(({ webhook }) => webhook.name);
  if (missed.length > 0) {
    const remedy = `open the managers' webhook port, ${port} by default, to it, or set webhookPort to one that is open, such as 10250 on GKE`;
    return { level: 'problem', message: `the API server does not reach ${missed.join(' or ')}; ${remedy}` };
  }
  const other = refusals.find(
    (refusal, index) => !refusal?.message.includes(`"${TRIALS[index]?.webhook.name}" denied`),
  );
  return other
    ? { level: 'skipped', message: `a trial set was refused for another reason: ${other.message}` }
    : { level: 'ok', message: 'the API server reaches both managers' };
}
