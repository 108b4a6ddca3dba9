export { type BuiltImageProps, ControllerImage, type InlineImageProps } from './constructs/controller-image';
export * from './constructs/platform';
export { AdvancedStatefulSet, type AdvancedStatefulSetProps } from './constructs/advanced-stateful-set';
export { DedicatedServer, type DedicatedServerProps, type StableService } from './constructs/dedicated-server';
export { GameServerSet, type GameServerSetProps } from './constructs/game-server-set';
export { ImagePullJob, type ImagePullJobProps } from './constructs/image-pull-job';
export { HubAgent, type HubAgentProps } from './constructs/hub-agent';
export { ServerTemplate, type ServerTemplateProps, type TemplateSetting } from './constructs/server-template';
export type { QueryProtocol } from './api/probes/players';
export type {
  HttpCheck,
  PlayerCount,
  PlayerFields,
  ProtocolQuery,
  ServiceQuality,
  ServiceQualityAction,
} from './constructs/parts/probes';
export type { AllocationSubject } from './constructs/parts/allocation';
export type { Autoscaling, AutoscalingSchedule, IdleBuffer } from './constructs/parts/autoscaling';
export type { FileContents, FileSettings } from './constructs/parts/files';
export type { Hook } from './constructs/parts/hooks';
export type { UpdatePriority } from './constructs/parts/stateful-set';
export type { Backup, BackupRetention } from './constructs/parts/backup';
export type { Protection } from './constructs/parts/protection';
export type { Ids } from './constructs/parts/game-server-set';
export type { ExistingStorage, Storage } from './constructs/parts/storage';
export type { Budget, UpdateStrategy } from './constructs/parts/updates';
export type {
  Allowance,
  EnvFromSource,
  EnvSource,
  HealthCheck,
  Mount,
  Named,
  Port,
  Resources,
  Sidecar,
} from './constructs/pod/container-options';
export type { Target } from './constructs/workload/part';
export * from './constructs/network';
export type { HubRole } from './api/hub/config';
export { Hub } from './constructs/hub/hub';
export type { HubCluster, HubExposure, HubGrant, HubOidc, HubProps, HubToken } from './constructs/hub/props';
