import type * as core from 'kubernetes-types/core/v1';
import { Label } from '../../api/game-server/keys';
import { PRIORITY_VARIABLE } from '../../api/stateful-set/start-order';
import { compact } from '../../constructs/workload/merge';
import type { Path } from '../../support/field-error';
import { valueAt } from '../../support/json';
import { candidateFor, candidatesFrom, type PropCandidate } from './prop-candidates';
import { RESOURCE_PROPS } from './spec-props';
import { seconds } from './statement';

interface PodContainer {
  readonly container: core.Container;
  readonly prop: Path;
  readonly field: Path;
}

function containersOf({ containers, initContainers = [] }: core.PodSpec, at: Path): PodContainer[] {
  return [
    ...containers.map((container, i) => ({
      container,
      prop: i === 0 ? [] : ['sidecars', i - 1],
      field: [...at, 'containers', i],
    })),
    ...initContainers.map((container, i) => ({
      container,
      prop: ['initContainers', i],
      field: [...at, 'initContainers', i],
    })),
  ];
}

const CONTAINER = {
  imagePullPolicy: ['imagePullPolicy', (policy: string) => policy || undefined],
  command: 'command',
  args: 'args',
  workingDir: 'workingDir',
  ports: ['ports', (ports: core.ContainerPort[]) => ports.map(portOf)],
  env: ['env', (env: core.EnvVar[]) => Object.fromEntries(env.map((one) => [one.name, envValueOf(one)]))],
  envFrom: ['envFrom', (sources: core.EnvFromSource[]) => sources.map(envSourceOf)],
  mounts: ['volumeMounts', (mounts: core.VolumeMount[]) => mounts.map(mountOf)],
  ...RESOURCE_PROPS,
  readiness: ['readinessProbe', checkOf],
  liveness: ['livenessProbe', checkOf],
  startup: ['startupProbe', checkOf],
  preStop: 'lifecycle.preStop.exec.command',
} as const;

const POD = {
  'podMetadata.labels': 'metadata.labels',
  'podMetadata.annotations': 'metadata.annotations',
  terminationGracePeriod: ['spec.terminationGracePeriodSeconds', seconds],
  serviceAccount: 'spec.serviceAccountName',
  automountServiceAccountToken: 'spec.automountServiceAccountToken',
  imagePullSecrets: ['spec.imagePullSecrets', (secrets: { name?: string }[]) => secrets.map(({ name }) => name)],
  nodeSelector: 'spec.nodeSelector',
  tolerations: 'spec.tolerations',
  priorityClassName: 'spec.priorityClassName',
  hostNetwork: 'spec.hostNetwork',
} as const;

/** Candidates for the props of a pod. Those in `needed` create the containers, which the others depend on. */
export function podCandidates(
  spec: object,
  field: string,
  mainName: string,
): { needed: PropCandidate[]; all: PropCandidate[] } {
  const pod = valueAt(spec, [field, 'spec']) as core.PodSpec;
  const needed: PropCandidate[] = [];
  const all = containersOf(pod, [field, 'spec']).flatMap(({ container: { name, image }, prop, field }) => {
    const named = { prop: [...prop, prop.length > 0 ? 'name' : 'containerName'], takes: [[...field, 'name']] };
    const own = [
      { ...named, value: prop.length === 0 && name === mainName ? undefined : name },
      ...candidateFor([...prop, 'image'], image, [...field, 'image']),
    ];
    needed.push(...own);
    return [...own, ...candidatesFrom(spec, CONTAINER, { prop, field }).map(withStartPriority)];
  });
  return { needed, all: [...all, ...candidatesFrom(spec, POD, { field: [field] })] };
}

/**
 * `startPriority` adds its variable at the end of `env`, so it can replace only a variable that is last. Reordering the
 * variables would recreate the pods.
 */
function withStartPriority(found: PropCandidate): PropCandidate {
  if (found.prop.at(-1) !== 'env' || found.prop[0] === 'initContainers') return found;
  const others = Object.entries(found.value as object);
  const [name, value] = (others.pop() ?? []) as unknown[];
  if (name !== PRIORITY_VARIABLE || String(Number(value)) !== value) return found;
  const also = { prop: [...found.prop.slice(0, -1), 'startPriority'], value: Number(value) };
  return { ...found, value: others.length > 0 ? Object.fromEntries(others) : undefined, also };
}

function portOf({ name, containerPort, protocol, hostPort }: core.ContainerPort): object {
  return { name, port: containerPort, protocol: protocol === 'TCP' ? undefined : protocol || undefined, hostPort };
}

function envValueOf({ value, valueFrom = {} }: core.EnvVar): unknown {
  const { fieldRef, secretKeyRef, configMapKeyRef } = valueFrom;
  if (fieldRef?.fieldPath === 'metadata.name') return { server: 'name' };
  if (fieldRef?.fieldPath === `metadata.labels['${Label.podIndex}']`) return { server: 'id' };
  if (fieldRef) return { field: fieldRef.fieldPath };
  const { key, optional } = secretKeyRef ?? configMapKeyRef ?? {};
  return value ?? compact({ secret: secretKeyRef?.name, configMap: configMapKeyRef?.name, key, optional });
}

function envSourceOf({ prefix, secretRef, configMapRef }: core.EnvFromSource): object {
  return {
    secret: secretRef?.name,
    configMap: configMapRef?.name,
    prefix,
    optional: (secretRef ?? configMapRef)?.optional,
  };
}

function mountOf({ name, mountPath, subPath, readOnly }: core.VolumeMount): object {
  return { volume: name, path: mountPath, subPath, readOnly };
}

function checkOf(probe: core.Probe): object {
  return {
    command: probe.exec?.command,
    tcp: probe.tcpSocket?.port,
    http: probe.httpGet?.port,
    path: probe.httpGet?.path,
    initialDelay: seconds(probe.initialDelaySeconds),
    period: seconds(probe.periodSeconds),
    timeout: seconds(probe.timeoutSeconds),
    failureThreshold: probe.failureThreshold,
  };
}
