import type { Construct } from 'constructs';
import type { DaemonSet } from 'kubernetes-types/apps/v1';
import type { Container, NodeSelectorRequirement, Volume } from 'kubernetes-types/core/v1';
import { posix } from 'node:path';
import { DAEMON } from '../../api/platform/daemon';
import { rightsIn, rivalsIn } from '../../api/platform/placement';
import { mayWatchRivals, selectorOf } from '../../api/platform/process';
import { resourcesOf } from '../pod/resources';
import { addObject } from './objects';
import { healthProbes, labelsOf, type PlatformSettings, processPod } from './process-pod';
import type { DaemonProps } from './props';
import { addRole, addServiceAccountAndRoles } from './rbac';

export const SOCKET_PRESETS = new Map([
  ['containerd', '/run/containerd/containerd.sock'],
  ['cri-o', '/run/crio/crio.sock'],
  ['k3s', '/run/k3s/containerd/containerd.sock'],
  ['rke2', '/run/k3s/containerd/containerd.sock'],
]);

const PLUGINS = { config: 'credential-provider-config', bin: 'credential-provider-bin' };

const DEFAULT_RESOURCES = { requests: { cpu: '20m', memory: '80Mi' }, limits: { memory: '512Mi' } };

/** Excludes virtual nodes, which have no container runtime of their own. */
const REAL_NODES: NodeSelectorRequirement[] = [
  { key: 'type', operator: 'NotIn', values: ['virtual-kubelet'] },
  { key: 'eks.amazonaws.com/compute-type', operator: 'NotIn', values: ['fargate'] },
];

export function addDaemon(scope: Construct, settings: PlatformSettings, props: DaemonProps): void {
  const { entry, serviceAccount } = DAEMON;
  const { mode } = settings;
  const namespace = mode.workloadNamespace;
  const selector = selectorOf(DAEMON);
  const { socket: presetOrPath = 'containerd' } = props;
  const socket = SOCKET_PRESETS.get(presetOrPath) ?? presetOrPath;
  const clusterRights = [...rightsIn(mode, DAEMON.rights), ...mayWatchRivals(rivalsIn(mode, DAEMON.rivals))];
  addServiceAccountAndRoles(scope, { entry, namespace, serviceAccount, clusterRights, namespaceRights: [] });
  addRole(
    scope,
    { namespace, serviceAccount },
    { name: 'shardkit-daemon-pull-secrets', namespace: mode.pullSecretNamespace },
    DAEMON.pullSecretRights,
  );
  const template = processPod(scope, settings, {
    entry,
    namespace,
    serviceAccount,
    selector,
    container: containerOf(props, socket),
    pod: {
      // Probes then come from the node, as the kubelet's do, and no network policy stops them.
      hostNetwork: true,
      // The daemon runs as root because root owns the socket. It has no capabilities and is not privileged.
      securityContext: { runAsUser: 0, runAsGroup: 0, seccompProfile: { type: 'RuntimeDefault' } },
      tolerations: [{ operator: 'Exists' }],
      nodeSelector: props.nodeSelector,
      affinity: {
        nodeAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: REAL_NODES }] },
        },
      },
      // Mount the directory, because a restarted runtime creates a new socket. The directory is created if it is
      // missing, so that the daemon still starts and can report which prop to set.
      volumes: [
        { name: 'runtime', hostPath: { path: posix.dirname(socket), type: 'DirectoryOrCreate' } },
        ...pluginVolumes(props),
      ],
    },
  });
  addObject<DaemonSet>(scope, {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: DAEMON.daemonSet, namespace, labels: labelsOf(entry) },
    spec: {
      revisionHistoryLimit: 3,
      updateStrategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: '10%' } },
      selector: { matchLabels: selector },
      template,
    },
  });
}

/**
 * The credential provider files are mounted at fixed paths, because their paths on the node could hide part of the
 * image.
 */
function pluginVolumes({ credentialProviders: plugins }: DaemonProps): Volume[] {
  if (!plugins) return [];
  return [
    { name: PLUGINS.config, hostPath: { path: plugins.configFile, type: 'File' } },
    { name: PLUGINS.bin, hostPath: { path: plugins.binDir, type: 'Directory' } },
  ];
}

function containerOf(
  { port = DAEMON.port, resources, maxParallelPulls, credentialProviders }: DaemonProps,
  socket: string,
): Container {
  return {
    name: 'daemon',
    args: [
      `--socket=${socket}`,
      `--metrics-bind-address=:${port}`,
      `--health-probe-bind-address=:${port}`,
      ...(maxParallelPulls ? [`--max-workers-for-pull-image=${maxParallelPulls}`] : []),
      ...(credentialProviders ? [`--plugin-config-file=/${PLUGINS.config}`, `--plugin-bin-dir=/${PLUGINS.bin}`] : []),
    ],
    env: [{ name: 'NODE_NAME', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'spec.nodeName' } } }],
    ports: [{ name: 'http-metrics', containerPort: port, hostPort: port, protocol: 'TCP' }],
    resources: resources ? resourcesOf(resources, 'daemon.resources') : DEFAULT_RESOURCES,
    ...healthProbes(port),
    volumeMounts: [
      // containerd mounts containers' file systems under this directory. Without propagation, the daemon's copies of
      // those mounts would keep them busy.
      { name: 'runtime', mountPath: posix.dirname(socket), readOnly: true, mountPropagation: 'HostToContainer' },
      ...pluginVolumes({ credentialProviders }).map(({ name }) => ({ name, mountPath: `/${name}`, readOnly: true })),
    ],
  };
}
