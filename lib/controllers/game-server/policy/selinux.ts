import type { Container, Namespace, Pod, SELinuxOptions } from 'kubernetes-types/core/v1';
import { createHash } from 'node:crypto';
import { Label } from '../../../api/game-server/keys';
import { keyOf, type Ref } from '../../../api/kubernetes/object';

/** The level that OpenShift gives every pod of a namespace. It admits no other. */
export function namespaceLevelOf({ metadata }: Namespace): string | undefined {
  return metadata?.annotations?.['openshift.io/sa.scc.mcs'];
}

/** Picks two of the 1024 MCS categories, as a container runtime does, but always the same two for one server. */
export function serverLevelOf(server: Ref): string {
  const digest = createHash('sha256').update(keyOf(server)).digest();
  const first = digest.readUInt16BE(0) % 1024;
  const second = (first + 1 + (digest.readUInt16BE(2) % 1023)) % 1024;
  return `s0:c${Math.min(first, second)},c${Math.max(first, second)}`;
}

export function withLevel(options: SELinuxOptions | undefined, level: string): SELinuxOptions {
  return options?.level ? options : { ...options, level };
}

/**
 * On a node with SELinux, a volume is labelled for the last pod that mounted it. A game pod with a claim gets a known
 * level, so that a backup's Job can take the same one and not lock the game out. Other nodes ignore it.
 */
export function withSharedLevel(pod: Pod, namespaceLevel: string | undefined): Pod {
  const { metadata, spec } = pod;
  const hasClaim = spec?.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim);
  if (!spec || !hasClaim || !metadata?.labels?.[Label.ownerSet] || spec.os?.name === 'windows') return pod;
  const own = spec.securityContext?.seLinuxOptions;
  const level = own?.level || (namespaceLevel ?? serverLevelOf(metadata as Ref));
  const seLinuxOptions = withLevel(own, level);
  // A container's options replace the pod's as a whole.
  const levelled = (container: Container): Container => {
    const { securityContext } = container;
    if (!securityContext?.seLinuxOptions) return container;
    const options = withLevel(securityContext.seLinuxOptions, level);
    return { ...container, securityContext: { ...securityContext, seLinuxOptions: options } };
  };
  const securityContext = { ...spec.securityContext, seLinuxOptions };
  return { ...pod, spec: { ...spec, securityContext, containers: spec.containers.map(levelled) } };
}
