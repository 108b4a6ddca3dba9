import { GameServerBackups } from './backup/game-server-backup';
import { GameServerRestores } from './backup/game-server-restore';
import { RepositoryChecks } from './backup/repository-check';
import { ContainerRecreateRequests } from './container-recreate';
import { GameServers } from './game-server';
import { GameServerSets } from './game-server-set';
import { ImagePullJobs } from './image-pull/image-pull-job';
import { NodeImages } from './image-pull/node-image';
import { PortClaims } from './network/port-claim';
import { NodePodProbes } from './probes/node-pod-probe';
import { PodProbeMarkers } from './probes/pod-probe-marker';
import type { Kind } from './schema/kind';
import { ServerTemplates } from './server-template';
import { StatefulSets } from './stateful-set';

/** Every kind that the platform installs. */
export const KINDS: readonly Kind[] = [
  GameServerSets,
  GameServers,
  StatefulSets,
  PortClaims,
  ImagePullJobs,
  NodeImages,
  ContainerRecreateRequests,
  PodProbeMarkers,
  NodePodProbes,
  GameServerBackups,
  GameServerRestores,
  RepositoryChecks,
  ServerTemplates,
];
