import type { Condition } from '../schema/fields';

export type { Condition };

/** The `reason` and `message` of a condition or an event. */
export interface Cause {
  readonly reason: string;
  readonly message: string;
}

/** How far a set has come. `stalled` means that waiting will not help. */
export interface Progress extends Cause {
  readonly state: 'ready' | 'reconciling' | 'stalled';
}

export function findCondition<C extends { type: string }>(
  conditions: readonly C[] | undefined,
  type: string,
): C | undefined {
  return conditions?.find((condition) => condition.type === type);
}

export function isTrue(conditions: readonly { type: string; status: string }[] | undefined, type: string): boolean {
  return findCondition(conditions, type)?.status === 'True';
}

/** RFC 3339 to the second, as Kubernetes writes times. */
export function timestamp(nowMs: number): string {
  return `${new Date(nowMs).toISOString().slice(0, 19)}Z`;
}

/** The kstatus conditions: `Ready` always, `Reconciling` and `Stalled` only while true. */
export function progressConditions({ state, reason, message }: Progress): Condition[] {
  const ready = { type: 'Ready', status: state === 'ready' ? 'True' : 'False', reason, message };
  if (state === 'ready') return [ready];
  return [ready, { type: state === 'stalled' ? 'Stalled' : 'Reconciling', status: 'True', reason, message }];
}

/** Adds the generation and the time. A condition keeps its earlier time for as long as it keeps its status. */
export function stampConditions(
  conditions: readonly Condition[],
  earlier: readonly Condition[] | undefined,
  { generation, nowMs }: { generation: number | undefined; nowMs: number },
): Condition[] {
  return conditions.map((condition) => {
    const before = findCondition(earlier, condition.type);
    const since = before?.status === condition.status ? before.lastTransitionTime : undefined;
    return { ...condition, observedGeneration: generation, lastTransitionTime: since ?? timestamp(nowMs) };
  });
}
