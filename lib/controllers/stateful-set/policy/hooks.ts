import type { Pod } from 'kubernetes-types/core/v1';
import { Label, type LifecycleState } from '../../../api/game-server/keys';
import type { LifecycleHook } from '../../../api/stateful-set/fields';

export function lifecycleStateOf(pod: Pod): LifecycleState {
  return (pod.metadata?.labels?.[Label.lifecycleState] as LifecycleState | undefined) ?? 'Normal';
}

/** A hook's labels and finalizers, formatted for messages and split by whether the pod has them. */
export function hookHandlersOf(
  hook: LifecycleHook | undefined,
  { metadata }: Pod,
): { present: string[]; absent: string[] } {
  const handlers = { present: [] as string[], absent: [] as string[] };
  for (const [key, value] of Object.entries(hook?.labelsHandler ?? {})) {
    handlers[metadata?.labels?.[key] === value ? 'present' : 'absent'].push(`label ${key}=${value}`);
  }
  for (const name of hook?.finalizersHandler ?? []) {
    handlers[metadata?.finalizers?.includes(name) ? 'present' : 'absent'].push(`finalizer ${name}`);
  }
  return handlers;
}

export function isHeldByHook(hook: LifecycleHook | undefined, pod: Pod): boolean {
  return hookHandlersOf(hook, pod).present.length > 0;
}

/** Whether the pod has all of the hook's labels and finalizers. True if there is no hook. */
export function hasAllHandlers(hook: LifecycleHook | undefined, pod: Pod): boolean {
  return hookHandlersOf(hook, pod).absent.length === 0;
}
