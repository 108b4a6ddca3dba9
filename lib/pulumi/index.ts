export { ControllerImage } from '../constructs/controller-image';
export { Network } from '../constructs/network';
export type { CrdArgs } from './args';
export { Hub, type HubArgs } from './hub';
export { HubAgent, type HubAgentArgs } from './hub-agent';
export { ImagePullJob, type ImagePullJobArgs } from './image-pull-job';
export { GamePlatform, type GamePlatformArgs, GamePlatformCrds } from './platform';
export {
  AdvancedStatefulSet,
  type AdvancedStatefulSetArgs,
  DedicatedServer,
  type DedicatedServerArgs,
  GameServerSet,
  type GameServerSetArgs,
  ServerTemplate,
  type ServerTemplateArgs,
} from './workloads';
