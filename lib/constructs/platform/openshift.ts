import type { Construct } from 'constructs';
import { SecurityContextConstraints } from '../../api/platform/openshift';
import { type ManagerDefinition, may, type PolicyRule } from '../../api/platform/process';
import { addObject } from './objects';
import { addRole } from './rbac';

const HOST_PORTS_SCC = 'shardkit-host-ports';

export function mayUseScc(name: string): PolicyRule {
  return may(['use'], SecurityContextConstraints, { name });
}

/**
 * Lets game pods have host ports. This SCC is `restricted-v2` but for that, and OpenShift picks it only for a pod that
 * `restricted-v2` refuses. It is granted to the pods' creator, so a game's namespace needs no set-up.
 */
export function addHostPortsScc(scope: Construct, workloadManager: ManagerDefinition): void {
  const { group, version, kind } = SecurityContextConstraints;
  addObject(scope, {
    apiVersion: `${group}/${version}`,
    kind,
    metadata: { name: HOST_PORTS_SCC },
    allowHostPorts: true,
    allowHostDirVolumePlugin: false,
    allowHostIPC: false,
    allowHostNetwork: false,
    allowHostPID: false,
    allowPrivilegeEscalation: false,
    allowPrivilegedContainer: false,
    allowedCapabilities: ['NET_BIND_SERVICE'],
    requiredDropCapabilities: ['ALL'],
    readOnlyRootFilesystem: false,
    runAsUser: { type: 'MustRunAsRange' },
    fsGroup: { type: 'MustRunAs' },
    seLinuxContext: { type: 'MustRunAs' },
    supplementalGroups: { type: 'RunAsAny' },
    seccompProfiles: ['runtime/default'],
    volumes: [
      'configMap',
      'csi',
      'downwardAPI',
      'emptyDir',
      'ephemeral',
      'persistentVolumeClaim',
      'projected',
      'secret',
    ],
  });
  addRole(scope, workloadManager, { name: HOST_PORTS_SCC }, [mayUseScc(HOST_PORTS_SCC)]);
}
