import type { DaemonSet, Deployment } from 'kubernetes-types/apps/v1';
import type { Lease } from 'kubernetes-types/coordination/v1';
import type { Pod } from 'kubernetes-types/core/v1';
import { type Cause, findCondition, type Progress } from '../api/kubernetes/conditions';
import { podProblemsOf } from '../api/kubernetes/pod-problems';
import { BUILT_IMAGE_ANNOTATION } from '../api/platform/controller-code';
import { type FoundRival, isForeign, standDownReason } from '../api/platform/rivals';

export interface ComponentHealth {
  readonly name: 'workload-manager' | 'game-manager' | 'daemon' | 'prober';
  /** `unknown` if the user lacks the permission to check. */
  readonly state: 'up' | 'degraded' | 'down' | 'standing-down' | 'absent' | 'unknown';
  readonly message: string;
}

export type Health = Omit<ComponentHealth, 'name'>;

export function isManager({ name }: ComponentHealth): boolean {
  return name.endsWith('-manager');
}

export function isDown({ state }: Health): boolean {
  return state === 'down' || state === 'absent';
}

/** A running process stands down while another controller for the same kinds is active. */
export function withRivals(health: Health, active: readonly FoundRival[]): Health {
  const message = standDownReason(active);
  return message && !isDown(health) ? { state: 'standing-down', message } : health;
}

/**
 * The health of the controller that runs instead of ours. It is judged by its pods alone, since it need not hold a
 * lease.
 */
export function rivalHealth(found: FoundRival, nowMs: number): Health {
  const { rival, workload } = found;
  const { state, message } =
    rival.resource.kind === 'DaemonSet'
      ? daemonHealth(workload as DaemonSet, [], nowMs)
      : deploymentHealth(workload as Deployment, [], nowMs);
  return { state, message: `${isForeign(found) ? rival.product : 'an earlier release'}'s, ${message}` };
}

/** Several times the lease's duration, to allow for clock skew between this machine and the manager. */
const STALE_LEASE_MS = 120_000;

export interface ManagerFacts {
  readonly deployment: Deployment | undefined;
  readonly lease: Lease | undefined;
  readonly pods: readonly Pod[];
  readonly nowMs: number;
}

export function managerHealth({ deployment, lease, pods, nowMs }: ManagerFacts): Health {
  const { holderIdentity, renewTime = '' } = lease?.spec ?? {};
  const led = !!holderIdentity && nowMs - Date.parse(renewTime) < STALE_LEASE_MS;
  if (!deployment) {
    return led
      ? { state: 'up', message: 'runs without its Deployment' }
      : { state: 'absent', message: 'not installed' };
  }
  const health = deploymentHealth(deployment, pods, nowMs);
  return led || isDown(health) ? health : { state: 'down', message: `${health.message}, but none holds the lease` };
}

function deploymentHealth(deployment: Deployment, pods: readonly Pod[], nowMs: number): Health {
  const [ready, wanted] = [deployment.status?.readyReplicas ?? 0, deployment.spec?.replicas ?? 1];
  const count = readyCount(ready, wanted, obstacleOf(deployment, pods, nowMs));
  if (ready === 0) return { state: 'down', message: wanted === 0 ? 'scaled to 0' : count };
  return { state: ready < wanted ? 'degraded' : 'up', message: count };
}

export function daemonHealth(daemonSet: DaemonSet | undefined, pods: readonly Pod[], nowMs: number): Health {
  if (!daemonSet) return { state: 'absent', message: 'not installed' };
  const { numberReady: ready = 0, desiredNumberScheduled: wanted = 0 } = daemonSet.status ?? {};
  const message = readyCount(ready, wanted, podObstacleOf(pods, nowMs));
  return { state: ready === 0 ? 'down' : ready < wanted ? 'degraded' : 'up', message };
}

/**
 * A manager's rollout is ready once only new replicas run, since an old leader would apply old rules to new manifests.
 */
export function rolloutOf(deployment: Deployment, pods: readonly Pod[], nowMs: number): Progress {
  const wanted = deployment.spec?.replicas ?? 1;
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = deployment.status ?? {};
  if (observedGeneration < (deployment.metadata?.generation ?? 0)) {
    return { state: 'reconciling', reason: 'Unobserved', message: 'waiting for Kubernetes to see the change' };
  }
  const message = readyCount(Math.max(0, availableReplicas - (replicas - updatedReplicas)), wanted);
  if ([replicas, updatedReplicas, availableReplicas].every((count) => count === wanted)) {
    return { state: 'ready', reason: 'Available', message };
  }
  const obstacle = obstacleOf(deployment, pods, nowMs);
  return obstacle ? { state: 'stalled', ...obstacle } : { state: 'reconciling', reason: 'Starting', message };
}

function readyCount(ready: number, wanted: number, obstacle?: Cause): string {
  return `${ready} of ${wanted} ready${obstacle ? `: ${obstacle.message}` : ''}`;
}

function obstacleOf({ status }: Deployment, pods: readonly Pod[], nowMs: number): Cause | undefined {
  const refusal = findCondition(status?.conditions, 'ReplicaFailure');
  if (refusal?.status === 'True') return { reason: 'FailedCreate', message: refusal.message ?? 'its pods are refused' };
  return podObstacleOf(pods, nowMs);
}

function podObstacleOf(pods: readonly Pod[], nowMs: number): Cause | undefined {
  for (const pod of pods.filter(({ metadata }) => !metadata?.deletionTimestamp)) {
    const problem = podProblemsOf(pod).find(({ ignoreUntilMs = 0 }) => nowMs >= ignoreUntilMs);
    if (!problem) continue;
    const unpushed = problem.reason === 'BadImage' && pod.metadata?.annotations?.[BUILT_IMAGE_ANNOTATION];
    const hint = unpushed ? '; publish it with `shardkit image push`' : '';
    return { reason: problem.reason, message: `pod ${pod.metadata?.name} ${problem.message}${hint}` };
  }
  return undefined;
}
