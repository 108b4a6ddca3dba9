import type { Job } from 'kubernetes-types/batch/v1';
import type { Container, PodSecurityContext, PodSpec, SecurityContext } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import {
  BackupLabel,
  type BackupSettings,
  DEFAULT_RESTIC_IMAGE,
  DEFAULT_TIMEOUT_SECONDS,
  VOLUMES_PATH,
} from '../../../api/backup';
import { gameContainerOf } from '../../../api/backup/scope';
import type { Cause } from '../../../api/kubernetes/conditions';
import { literalEnvValue } from '../../../api/kubernetes/pods';
import { type PodDefaults, withDefaultMetadata, withPodDefaults } from '../../../api/platform/pod-defaults';
import { DO_NOT_DISRUPT, SAFE_TO_EVICT } from '../../../api/protection';
import { withLevel } from '../../game-server/policy/selinux';
import { SCRIPTS, type TaskName } from './scripts';
import type { JobTask } from './tasks';

const NO_REQUESTS = { requests: { cpu: '0', memory: '0' } };
const NOBODY = 65534;

/** A Job's name is used as a label value, so it has at most 63 characters. */
export function jobNameOf(task: TaskName, owner: { name: string; uid: string }): string {
  return `${owner.name.slice(0, 44).replace(/\./g, '-')}-${task}-${owner.uid.slice(0, 8)}`;
}

export interface JobInput {
  readonly task: JobTask;
  readonly namespace: string | undefined;
  readonly owner: OwnerReference;
  readonly settings: BackupSettings;
  /** The server's pod if it has one, or else its template. */
  readonly game: PodSpec | undefined;
  /** The namespace forbids root. */
  readonly restricted: boolean;
  /** The user that the cluster gives a pod which names none. */
  readonly assignedUser?: number | undefined;
  readonly podDefaults?: PodDefaults;
  /** The server whose volumes are mounted. The task's arguments name those volumes. */
  readonly server?: { readonly name: string; readonly claims: readonly string[]; readonly level: string } | undefined;
}

/** The Job for a task, or why it cannot run. */
export function jobOf(input: JobInput): Job | Cause {
  const { task, namespace, owner, settings, game, server, podDefaults = {} } = input;
  const security = securityOf(input);
  if ('reason' in security) return security;

  const volumes = server ? task.args : [];
  const env = { ...task.env, SHARDKIT_REPORT: '/dev/termination-log', TMPDIR: '/tmp', HOME: '/tmp' };
  const container: Container = {
    name: 'restic',
    image: settings.image ?? DEFAULT_RESTIC_IMAGE,
    command: ['sh', '-c', SCRIPTS[task.name], task.name],
    args: [...task.args],
    workingDir: server ? VOLUMES_PATH : undefined,
    envFrom: [{ secretRef: { name: settings.repositorySecret } }],
    env: Object.entries(env).map(([name, value]) => ({ name, value: literalEnvValue(value) })),
    // A Job that joins its game bypasses the scheduler, and a full node would reject a default request.
    resources: settings.resources ?? (server && game?.nodeName && podDefaults.resources ? NO_REQUESTS : undefined),
    securityContext: { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, ...security.container },
    volumeMounts: [
      { name: 'scratch', mountPath: '/tmp' },
      ...volumes.map((name, index) => ({
        name: `world-${index}`,
        mountPath: `${VOLUMES_PATH}/${name}`,
        readOnly: task.name !== 'restore',
      })),
    ],
  };
  const labels = { [BackupLabel.task]: task.name, ...(server && { [BackupLabel.world]: server.name }) };
  const nodeAffinity = game?.affinity?.nodeAffinity;
  return {
    metadata: withDefaultMetadata(
      { name: jobNameOf(task.name, owner), namespace, labels, ownerReferences: [owner] },
      podDefaults,
    ),
    spec: {
      backoffLimit: 0,
      activeDeadlineSeconds: settings.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
      template: withPodDefaults(
        {
          metadata: { labels, annotations: { [SAFE_TO_EVICT]: 'false', [DO_NOT_DISRUPT]: 'true' } },
          spec: {
            restartPolicy: 'Never',
            terminationGracePeriodSeconds: 1,
            serviceAccountName: settings.serviceAccountName,
            automountServiceAccountToken: false,
            enableServiceLinks: false,
            imagePullSecrets: game?.imagePullSecrets,
            // A ReadWriteOnce volume can be shared only on the game's node. `nodeName` works even if that is cordoned.
            ...(server && game?.nodeName
              ? { nodeName: game.nodeName }
              : { nodeSelector: game?.nodeSelector, affinity: nodeAffinity && { nodeAffinity } }),
            tolerations: game?.tolerations,
            securityContext: { seccompProfile: { type: 'RuntimeDefault' }, ...security.pod },
            containers: [container],
            volumes: [
              { name: 'scratch', emptyDir: {} },
              ...(server?.claims ?? []).map((claimName, index) => ({
                name: `world-${index}`,
                persistentVolumeClaim: { claimName },
              })),
            ],
          },
        },
        podDefaults,
      ),
    },
  };
}

type JobIdentity = Pick<JobInput, 'settings' | 'game' | 'restricted' | 'assignedUser'>;

/** Why a Job cannot run as the game's user. This is checked before a server is stopped. */
export function identityProblem(identity: JobIdentity): Cause | undefined {
  const { settings, restricted } = identity;
  if ((settings.runAs ?? (restricted ? 'Game' : 'Root')) === 'Root' || gameUserOf(identity) !== undefined) {
    return undefined;
  }
  const message = "Jobs must run as the game's user here, but the template names none; set securityContext.runAsUser";
  return { reason: 'UnknownUser', message };
}

function gameUserOf({ game, settings, assignedUser }: JobIdentity): number | undefined {
  return (
    gameContainerOf(game, settings)?.securityContext?.runAsUser ?? game?.securityContext?.runAsUser ?? assignedUser
  );
}

function securityOf(input: JobInput): { pod: PodSecurityContext; container: SecurityContext } | Cause {
  const { task, settings, game, restricted, server, assignedUser = NOBODY } = input;
  const noCapabilities = { capabilities: { drop: ['ALL'] } };
  if (!server)
    return { pod: { runAsUser: assignedUser, runAsGroup: NOBODY, runAsNonRoot: true }, container: noCapabilities };

  const own = gameContainerOf(game, settings)?.securityContext;
  const { fsGroup, supplementalGroups, runAsGroup, seLinuxOptions } = game?.securityContext ?? {};
  const label = {
    // A running game without an SELinux level was given a random one. Files labelled s0 are open to every level.
    seLinuxOptions: withLevel(own?.seLinuxOptions ?? seLinuxOptions, game?.nodeName ? 's0' : server.level),
  };
  if ((settings.runAs ?? (restricted ? 'Game' : 'Root')) === 'Root') {
    // Pod Security's baseline level allows these. No fsGroup is set: the kubelet would change the modes to be saved.
    const add = task.name === 'restore' ? ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'SETFCAP'] : ['DAC_OVERRIDE'];
    return { pod: { ...label, runAsUser: 0, runAsGroup: 0 }, container: { capabilities: { drop: ['ALL'], add } } };
  }
  const runAsUser = gameUserOf(input);
  const pod = {
    ...label,
    runAsUser,
    runAsGroup: own?.runAsGroup ?? runAsGroup,
    runAsNonRoot: runAsUser !== 0,
    supplementalGroups,
    ...(fsGroup !== undefined && { fsGroup, fsGroupChangePolicy: 'OnRootMismatch' }),
  };
  return identityProblem(input) ?? { pod, container: noCapabilities };
}
