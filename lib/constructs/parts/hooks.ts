import type { GameServerSetSpec } from '../../api/game-server-set';
import type { LifecycleHook } from '../../api/stateful-set/fields';
import { compact } from '../workload/merge';
import type { Part } from '../workload/part';

/** The labels and finalizers ("marks") with which a game delays a step in its pod's life cycle. A hook has no timeout. */
export interface Hook {
  /** Labels that count as a mark while they have this value. @default - none */
  readonly labels?: Readonly<Record<string, string>>;
  /** Finalizers that count as a mark. @default - none */
  readonly finalizers?: readonly string[];
  /** Makes the pod unready while it is held. @default false */
  readonly markPodNotReady?: boolean;
}

export interface HookOptions {
  /** Hooks that hold a pod until the game removes or adds its marks. @default - none */
  readonly hooks?: {
    /** Holds a pod that is due for deletion while it has any mark. Eviction and direct deletion bypass it. @default - none */
    readonly preDelete?: Hook;
    /** Holds a pod before an update in place while it has any mark, and after it until all are back. @default - none */
    readonly inPlaceUpdate?: Hook;
    /** Keeps a new pod unavailable until it has all the marks. @default - none */
    readonly preNormal?: Hook;
  };
}

const HOOKS = ['preDelete', 'inPlaceUpdate', 'preNormal'] as const;

export const hooks: Part<HookOptions, Pick<GameServerSetSpec, 'lifecycle'>> = {
  fields: {
    hooks: 'lifecycle',
    ...Object.fromEntries(
      HOOKS.flatMap((hook) => [
        [`hooks.${hook}`, `lifecycle.${hook}`],
        [`hooks.${hook}.labels`, `lifecycle.${hook}.labelsHandler`],
        [`hooks.${hook}.finalizers`, `lifecycle.${hook}.finalizersHandler`],
        [`hooks.${hook}.markPodNotReady`, `lifecycle.${hook}.markPodNotReady`],
      ]),
    ),
  },
  spec: ({ hooks }) =>
    hooks && { lifecycle: compact(Object.fromEntries(HOOKS.map((hook) => [hook, handlerOf(hooks[hook])]))) ?? {} },
};

function handlerOf(hook: Hook | undefined): LifecycleHook | undefined {
  if (!hook) return undefined;
  const { labels, finalizers, markPodNotReady } = hook;
  return { labelsHandler: labels, finalizersHandler: finalizers as string[] | undefined, markPodNotReady };
}
