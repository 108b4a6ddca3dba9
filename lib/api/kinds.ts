import type { Kind } from './schema/kind';
import { ContainerRecreateRequests } from './container-recreate/schema';
import { GameServers } from './game-server/schema';
import { GameServerBackups } from './backup/game-server-backup';
import { GameServerRestores } from './backup/game-server-restore';
import { GameServerSets } from './game-server-set/schema';
import { ImagePullJobs } from './image-pull/image-pull-job';
import { NodeImages } from './image-pull/node-image';
import { NodePodProbes } from './probes/node-pod-probe';
import { PodProbeMarkers } from './probes/pod-probe-marker';
import { PortClaims } from './network/port-claim';
import { RepositoryChecks } from './backup/repository-check';
import { ServerTemplates } from './server-template/schema';
import { StatefulSets } from './stateful-set/schema';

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
