import type { Kind } from '../kind';
import { ContainerRecreateRequests } from './container-recreate-request';
import { GameServers } from './game-server';
import { GameServerBackups } from './game-server-backup';
import { GameServerRestores } from './game-server-restore';
import { GameServerSets } from './game-server-set';
import { ImagePullJobs } from './image-pull-job';
import { NodeImages } from './node-image';
import { NodePodProbes } from './node-pod-probe';
import { PodProbeMarkers } from './pod-probe-marker';
import { PortClaims } from './port-claim';
import { RepositoryChecks } from './repository-check';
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
