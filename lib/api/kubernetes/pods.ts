import type { Container, ContainerStatus, Pod, PodSpec } from 'kubernetes-types/core/v1';
import { Annotation } from '../game-server/keys';

/** Neither finished nor being deleted. */
export function isActive({ metadata, status }: Pod): boolean {
  return !metadata?.deletionTimestamp && status?.phase !== 'Succeeded' && status?.phase !== 'Failed';
}

export function nodeNameOf({ spec }: Pod): string | undefined {
  return spec?.nodeName;
}

/** Init containers too, since sidecars may be declared among them. */
export function allContainersOf(spec: PodSpec | undefined): Container[] {
  return [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])];
}

export function isNativeSidecar(container: Container | undefined): boolean {
  return container?.restartPolicy === 'Always';
}

/** The containers that run for as long as the pod does, and so can serve a port. */
export function servingContainersOf(spec: Partial<PodSpec> | undefined): Container[] {
  const init = Array.isArray(spec?.initContainers) ? spec.initContainers : [];
  return [...(spec?.containers ?? []), ...init.filter(isNativeSidecar)];
}

export function containerOf({ spec }: Pod, name: string): Container | undefined {
  return allContainersOf(spec).find((container) => container.name === name);
}

/** The game's container in a live pod, where an injected sidecar may come first. */
export function gameContainerIn(pod: Pod | undefined): Container | undefined {
  const [containers, name] = [pod?.spec?.containers, pod?.metadata?.annotations?.[Annotation.gameContainer]];
  return containers?.find((container) => container.name === name) ?? containers?.[0];
}

export function containerStatusOf({ status }: Pod, name: string): ContainerStatus | undefined {
  const statuses = [...(status?.containerStatuses ?? []), ...(status?.initContainerStatuses ?? [])];
  return statuses.find((container) => container.name === name);
}

/** The status of the container whose process is the game: the one that a player query names, if the pod has it. */
export function gameStatusOf(
  pod: Pod,
  query: { readonly containerName?: string | undefined } | undefined,
): ContainerStatus | undefined {
  return containerStatusOf(pod, query?.containerName ?? '') ?? containerStatusOf(pod, gameContainerIn(pod)?.name ?? '');
}

export function portNumberOf(container: Container | undefined, port: number | string): number | undefined {
  return typeof port === 'number' ? port : container?.ports?.find(({ name }) => name === port)?.containerPort;
}

/** The names of the volumes that some container mounts, as a directory or as a device. */
export function usedVolumesOf(spec: PodSpec | undefined): string[] {
  const uses = allContainersOf(spec).flatMap((one) => [...(one.volumeMounts ?? []), ...(one.volumeDevices ?? [])]);
  return uses.map(({ name }) => name);
}

/** The kubelet would replace `$(NAME)` with another variable, which may come from a Secret. It reads `$$` as `$`. */
export function literalEnvValue(text: string): string {
  return text.split('$').join('$$');
}
