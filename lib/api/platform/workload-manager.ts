import { GameServerBackups } from '../backup/game-server-backup';
import { GameServerRestores } from '../backup/game-server-restore';
import { RepositoryChecks } from '../backup/repository-check';
import { ContainerRecreateRequests } from '../container-recreate';
import { GameServers } from '../game-server';
import { GameServerSets } from '../game-server-set';
import { ImagePullJobs } from '../image-pull/image-pull-job';
import { NodeImages } from '../image-pull/node-image';
import {
  Claims,
  ConfigMaps,
  Namespaces,
  Nodes,
  Pods,
  Revisions,
  Secrets,
  StorageClasses,
  ValidatingWebhooks,
} from '../kubernetes/resources';
import { PortClaims } from '../network/port-claim';
import { NodePodProbes } from '../probes/node-pod-probe';
import { PodProbeMarkers } from '../probes/pod-probe-marker';
import { Crds, PART_OF } from '../schema/crd';
import { ServerTemplates } from '../server-template';
import { StatefulSets } from '../stateful-set';
import { type ManagerDefinition, may, mayUpdateFinalizers, WATCH, type Webhook } from './process';
import { OPENKRUISE, OPENKRUISE_GAME } from './rivals';

export const STATEFUL_SET_WEBHOOK: Webhook = {
  name: 'vstatefulset.kb.io',
  path: '/validate-apps-kruise-io-statefulset',
  resource: StatefulSets,
  operations: ['CREATE', 'UPDATE', 'DELETE'],
};

export const NODE_WORK_WEBHOOKS = [ImagePullJobs, NodeImages, ContainerRecreateRequests, PodProbeMarkers].map(
  (resource): Webhook => ({
    name: `v${resource.kind.toLowerCase()}.kb.io`,
    path: `/validate-apps-kruise-io-${resource.kind.toLowerCase()}`,
    resource,
    operations: ['CREATE', 'UPDATE'],
  }),
);

export const CRD_WEBHOOK: Webhook = {
  name: 'vcustomresourcedefinition.shardkit.dev',
  path: '/validate-crd-deletion',
  resource: Crds,
  operations: ['DELETE'],
  matchLabels: PART_OF,
  whileStandingDown: true,
};

/** The configuration in which that webhook fails closed. This manager keeps it, since no server starts without it. */
export const CRD_GUARD = 'shardkit-crd-guard';

/** Reading a job's pull Secret by name. It may not list Secrets. */
export const SECRET_READ_RIGHTS = [may(['get'], Secrets)];

/** Its rights in the namespace of the copied pull Secrets. */
export const SECRET_COPY_RIGHTS = [may([...WATCH, 'create', 'update', 'delete'], Secrets)];

export const WORKLOAD_MANAGER: ManagerDefinition = {
  entry: 'workload-manager',
  namespace: 'kruise-system',
  deployment: 'shardkit-workload-manager',
  serviceAccount: 'shardkit-workload-manager',
  lease: 'shardkit-workload-manager',
  configMap: 'shardkit-workload-manager-config',
  metricsService: 'shardkit-workload-manager-metrics',
  ports: { metrics: 8080, health: 8000, webhook: 9876 },
  admission: {
    configuration: 'shardkit-workload-manager',
    service: 'shardkit-workload-manager-webhook',
    secret: 'shardkit-workload-manager-webhook-certs',
    webhooks: [STATEFUL_SET_WEBHOOK, ...NODE_WORK_WEBHOOKS, CRD_WEBHOOK],
  },
  rivals: OPENKRUISE,
  // For guarding what the platform shares with it.
  watchedRivals: [OPENKRUISE_GAME],
  rights: [
    may(['get', ...WATCH], StatefulSets),
    may(['update'], StatefulSets, { subresource: 'status' }),
    mayUpdateFinalizers(StatefulSets),
    may(['get', ...WATCH, 'create', 'patch', 'delete'], Pods),
    may(['patch'], Pods, { subresource: 'status' }),
    may(['patch'], Pods, { subresource: 'resize' }),
    // Changing a claim's owners takes the right to delete it.
    may(['get', ...WATCH, 'create', 'patch', 'delete'], Claims),
    may(['get', ...WATCH, 'create', 'patch', 'delete'], Revisions),
    may(['get'], StorageClasses),
    may(['get'], ConfigMaps),
    // For shaping game pods, and for sparing occupied ones.
    may(['get', ...WATCH], GameServers),
    may(WATCH, Nodes),
    may(WATCH, Namespaces),
    // For handing work to the daemons.
    may([...WATCH, 'create', 'delete'], ImagePullJobs),
    may([...WATCH, 'create', 'update', 'delete'], NodeImages),
    may([...WATCH, 'update', 'delete'], ContainerRecreateRequests),
    may(WATCH, PodProbeMarkers),
    may([...WATCH, 'create', 'patch', 'delete'], NodePodProbes),
    ...[ImagePullJobs, NodeImages, ContainerRecreateRequests, PodProbeMarkers].map((kind) =>
      may(['update'], kind, { subresource: 'status' }),
    ),
    // For guarding the CRDs that have objects.
    ...[GameServerSets, GameServerBackups, GameServerRestores, RepositoryChecks, PortClaims, ServerTemplates].map(
      (kind) => may(WATCH, kind),
    ),
    may(['get', ...WATCH, 'create', 'patch', 'delete'], ValidatingWebhooks, { name: CRD_GUARD }),
  ],
};
