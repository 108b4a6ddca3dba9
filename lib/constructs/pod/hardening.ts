import type * as kplus from 'cdk8s-plus-27';
import type * as core from 'kubernetes-types/core/v1';
import { compact } from '../workload/merge';

// These values are in users' pod templates: changing one restarts their servers.

/** An image that names no user would run as root, and `runAsNonRoot` alone would refuse to start it. */
const USER = 1000;
export const SCRATCH_PATH = '/tmp';
/** Without this annotation the cluster autoscaler treats an `emptyDir` as local data, and never drains the node. */
export const DISPOSABLE_VOLUMES = 'cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes';

/** Hardening is set per container and not on the pod, so that one container can opt out. */
export function containerSecurityOf(
  hardened: boolean,
  own: kplus.ContainerSecurityContextProps = {},
  pod: kplus.PodSecurityContextProps = {},
): core.SecurityContext | undefined {
  const given = compact({
    runAsUser: own.user,
    runAsGroup: own.group,
    runAsNonRoot: own.ensureNonRoot,
    privileged: own.privileged,
    readOnlyRootFilesystem: own.readOnlyRootFilesystem,
    allowPrivilegeEscalation: own.allowPrivilegeEscalation,
    capabilities: compact({
      add: capabilitiesOf(own.capabilities?.add),
      drop: capabilitiesOf(own.capabilities?.drop),
    }),
  });
  if (!hardened) return given;
  const runAsUser = own.user ?? pod.user ?? USER;
  return {
    runAsUser,
    runAsGroup: pod.group ?? USER,
    runAsNonRoot: pod.ensureNonRoot ?? runAsUser !== 0,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: own.privileged ?? false,
    seccompProfile: { type: 'RuntimeDefault' },
    ...given,
    capabilities: { ...given?.capabilities, drop: ['ALL'] },
  };
}

export function podSecurityOf(
  hardened: boolean,
  pod: kplus.PodSecurityContextProps = {},
  sysctls: core.Sysctl[] | undefined,
): core.PodSecurityContext | undefined {
  const fsGroup = pod.fsGroup ?? (hardened ? (pod.group ?? USER) : undefined);
  return compact({
    runAsUser: pod.user,
    runAsGroup: pod.group,
    runAsNonRoot: pod.ensureNonRoot,
    fsGroup,
    // The default, `Always`, changes the owner of every file in the volume at every start.
    fsGroupChangePolicy: pod.fsGroupChangePolicy ?? (fsGroup === undefined ? undefined : 'OnRootMismatch'),
    sysctls,
  });
}

/** cdk8s-plus writes `CAP_CHOWN`, where Kubernetes expects `CHOWN`. */
function capabilitiesOf(names: readonly string[] | undefined): string[] | undefined {
  return names?.map((name) => name.replace(/^CAP_/, ''));
}
