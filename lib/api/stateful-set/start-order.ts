import type { Container, ContainerStatus, Pod, PodTemplateSpec } from 'kubernetes-types/core/v1';
import { errorIf, type FieldError } from '../../support/field-error';
import { firstFew, quoted } from '../../support/wording';
import { containerOf, containerStatusOf } from '../kubernetes/pods';

export const PRIORITY_VARIABLE = 'KRUISE_CONTAINER_PRIORITY';
export const ORDER_ANNOTATION = 'apps.kruise.io/container-launch-priority';
export const MAX_PRIORITY = 2 ** 31 - 1;
export const PRIORITY_RULE = `must be a whole number from -${MAX_PRIORITY} to ${MAX_PRIORITY}`;

/**
 * A container that has to wait has a mount whose `subPathExpr` is this variable, which it reads from an annotation of its
 * own. The kubelet refuses to create the container while the annotation is missing. The annotation is never removed: the
 * kubelet would count each refusal to restart a container as a crash, and back off.
 */
export const START_GATE = {
  annotationPrefix: 'start-gate.shardkit.dev/',
  variable: 'SHARDKIT_START_IN_ORDER',
  open: 'open',
  volume: 'shardkit-start-gate',
  // Directly under the root, where no read-only mount of the template can lie above it.
  mountPath: '/.shardkit-start-gate',
} as const;

/** OpenKruise's pod webhook adds this variable, from a ConfigMap that lacks the key until it is the container's turn. */
const BARRIER_VARIABLE = 'KRUISE_CONTAINER_BARRIER';

/** A container, and those that must be ready before it starts. */
export interface StartWait {
  readonly container: string;
  readonly after: readonly string[];
}

export function isPriority(value: unknown): boolean {
  return Number.isInteger(value) && Math.abs(value as number) <= MAX_PRIORITY;
}

/** NaN for a value that is no whole number. */
function priorityOf({ env }: Container): number {
  const variable = env?.find(({ name }) => name === PRIORITY_VARIABLE);
  if (!variable) return 0;
  return /^[-+]?[0-9]+$/.test(variable.value ?? '') ? Number(variable.value) : NaN;
}

/** What makes a template's start order unclear. Paths start at the template. */
export function startOrderErrors({ metadata, spec }: PodTemplateSpec): FieldError[] {
  const containers = spec?.containers ?? [];
  const annotation = metadata?.annotations?.[ORDER_ANNOTATION];
  const path = ['metadata', 'annotations', ORDER_ANNOTATION];
  const early = containers.find((one, index) => index > 0 && priorityOf(one) > priorityOf(containers[index - 1]!));
  return [
    ...errorIf(
      annotation !== undefined && annotation !== 'Ordered',
      path,
      `must be Ordered, got ${quoted(annotation)}; correct it, or remove it`,
    ),
    ...errorIf(
      annotation === 'Ordered' && early,
      path,
      `starts the containers as listed, but ${PRIORITY_VARIABLE} moves "${early?.name}" ahead; keep one of the two`,
    ),
    ...containers.flatMap((container, index) =>
      (container.env ?? [])
        .flatMap(({ name }, at) => (name === PRIORITY_VARIABLE ? [['spec', 'containers', index, 'env', at]] : []))
        .flatMap((place, count) =>
          count > 0
            ? [{ path: place, message: `sets ${PRIORITY_VARIABLE} a second time; keep one` }]
            : errorIf(
                !isPriority(priorityOf(container)),
                place,
                `${PRIORITY_VARIABLE} ${PRIORITY_RULE}, given as its value`,
              ),
        ),
    ),
  ];
}

/**
 * The containers of a pod or a template that wait for others. An unclear order counts as none: OpenKruise may act on the
 * same pod and read it another way, and two containers would then wait for each other.
 */
export function startWaitsOf(pod: PodTemplateSpec): StartWait[] {
  const containers = pod.spec?.containers ?? [];
  const asListed = pod.metadata?.annotations?.[ORDER_ANNOTATION] !== undefined;
  const priorities = containers.map((container, index) => (asListed ? -index : priorityOf(container)));
  const waits = containers.flatMap(({ name }, index) => {
    const after = containers.filter((_, other) => priorities[other]! > priorities[index]!).map((one) => one.name);
    return after.length > 0 ? [{ container: name, after }] : [];
  });
  return waits.length > 0 && startOrderErrors(pod).length > 0 ? [] : waits;
}

/** Each container whose start gate is closed, with the earlier containers that are not ready. */
export function closedStartGatesOf(pod: Pod): StartWait[] {
  const closed = (pod.spec?.containers ?? []).filter(
    ({ name, env }) =>
      env?.some((variable) => variable.name === START_GATE.variable) &&
      !pod.metadata?.annotations?.[START_GATE.annotationPrefix + name],
  );
  const waits = closed.length > 0 ? startWaitsOf(pod) : [];
  return closed.map(({ name }) => {
    // A container that has run waits for nothing, also if someone has removed its annotation.
    const wait = containerStatusOf(pod, name)?.containerID ? undefined : waits.find((one) => one.container === name);
    return { container: name, after: wait?.after.filter((other) => !containerStatusOf(pod, other)?.ready) ?? [] };
  });
}

/** Which product's start gate holds a container back. The kubelet reports either gate as an error in the container's configuration. */
export function startGateHolding(pod: Pod, { name, state }: ContainerStatus): 'shardkit' | 'OpenKruise' | undefined {
  const { reason, message = '' } = state?.waiting ?? {};
  if (reason !== 'CreateContainerConfigError') return undefined;
  if (message.includes(START_GATE.variable)) return 'shardkit';
  const barrier = containerOf(pod, name)?.env?.find((variable) => variable.name === BARRIER_VARIABLE);
  const configMap = barrier?.valueFrom?.configMapKeyRef?.name;
  return configMap && message.includes(configMap) ? 'OpenKruise' : undefined;
}

export function startWaitText({ container, after }: StartWait): string {
  return `container ${container} waits for container${after.length > 1 ? 's' : ''} ${firstFew(after)} to be ready`;
}
