import type { Pod, PodCondition } from 'kubernetes-types/core/v1';
import { Gate } from '../game-server/keys';
import { findCondition } from '../kubernetes/conditions';

/** One writer's reason to keep a pod unready. They share the `KruisePodReady` condition, whose message lists them. */
export interface ReadinessHold {
  readonly userAgent: string;
  readonly key: string;
}

export function hasReadinessGate(pod: Pod, gate: string): boolean {
  return pod.spec?.readinessGates?.some(({ conditionType }) => conditionType === gate) ?? false;
}

export function holdsOf(pod: Pod): ReadinessHold[] {
  const message = findCondition(pod.status?.conditions, Gate.podReady)?.message;
  if (!message) return [];
  try {
    return (JSON.parse(message) as ReadinessHold[]).map(({ userAgent, key }) => ({ userAgent, key }));
  } catch {
    return [];
  }
}

/** The condition that states these holds. Write it with a resourceVersion, or another writer's hold may be lost. */
export function holdsCondition(holds: readonly ReadinessHold[]): PodCondition {
  const sorted = holds.toSorted((a, b) => (`${a.userAgent} ${a.key}` < `${b.userAgent} ${b.key}` ? -1 : 1));
  const message = holds.length > 0 ? JSON.stringify(sorted.map(({ userAgent, key }) => ({ userAgent, key }))) : '';
  return { type: Gate.podReady, status: holds.length > 0 ? 'False' : 'True', message };
}
