import type { Pod } from 'kubernetes-types/core/v1';
import { Label, type LifecycleState } from '../../../api/game-server/keys';
import type { LifecycleHook } from '../../../api/stateful-set/fields';

export function stateOf(pod: Pod): LifecycleState {
  return (pod.metadata?.labels?.[Label.lifecycleState] as LifecycleState | undefined) ?? 'Normal';
}

/** A hook's labels and finalizers, formatted for messages and split by whether the pod has them. */
export function marksOf(hook: LifecycleHook | undefined, { metadata }: Pod): { present: string[]; absent: string[] } {
  const marks = { present: [] as string[], absent: [] as string[] };
  for (const [key, value] of Object.entries(hook?.labelsHandler ?? {})) {
    marks[metadata?.labels?.[key] === value ? 'present' : 'absent'].push(`label ${key}=${value}`);
  }
  for (const name of hook?.finalizersHandler ?? []) {
    marks[metadata?.finalizers?.includes(name) ? 'present' : 'absent'].push(`finalizer ${name}`);
  }
  return marks;
}

export function holds(hook: LifecycleHook | undefined, pod: Pod): boolean {
  return marksOf(hook, pod).present.length > 0;
}

/** Whether the pod has all of the hook's labels and finalizers. True if there is no hook. */
export function isComplete(hook: LifecycleHook | undefined, pod: Pod): boolean {
  return marksOf(hook, pod).absent.length === 0;
}
