import type { NetworkSpec } from '../api/game-server-set';

// The network types and settings that shardkit adds, which OpenKruiseGame's controllers do not understand.

const ADDED_TYPES = ['Kubernetes-LoadBalancer', 'Kubernetes-Gateway'];
const ADDED_SETTINGS = ['IPFamilies', 'NlbAllowFrom', 'NodeAddressTypes', 'PortPool'];
const TYPES_WITH_TCPUDP = [
  'Kubernetes-HostPort',
  'AlibabaCloud-SLB',
  'AlibabaCloud-Multi-NLBs',
  'AlibabaCloud-AutoNLBs',
  'HwCloud-ELB',
  'HwCloud-CCE-ELB',
  'TencentCloud-CLB',
];

/** Names a part of the block that needs our controllers, if there is one. */
export function shardkitOnlyFeatureIn({ networkType, networkConf = [] }: NetworkSpec): string | undefined {
  if (ADDED_TYPES.includes(networkType)) return networkType;
  const mixes = networkConf.some(({ name, value }) => name === 'PortProtocols' && value?.includes('/TCPUDP'));
  if (mixes && !TYPES_WITH_TCPUDP.includes(networkType)) return `a TCPUDP port under ${networkType}`;
  return networkConf.find(({ name = '' }) => ADDED_SETTINGS.includes(name))?.name;
}
