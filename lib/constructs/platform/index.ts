export type { ClusterKind } from '../../api/platform/clusters';
export type { NetworkOptions, NetworkProviderName, PortRange, PortRangeName } from '../../network/config';
export { GamePlatformCrds, type GamePlatformCrdsProps } from './crds';
export { GamePlatform } from './game-platform';
export type * from './props';
