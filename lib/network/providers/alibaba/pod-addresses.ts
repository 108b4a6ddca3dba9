import type { KubeObject } from '../../../api/kubernetes/object';
import { resource } from '../../../api/kubernetes/resources';
import { joined, split } from '../../addresses';
import { elasticIp, NO_RESULT, podAddress, recordsIn } from '../../families/pod-address';
import { notInstalled } from '../../provider';
import { anyText, boolean, identifier, integer, portNumber, textWhere } from '../../settings/codecs';
import { gamePorts } from '../../settings/ports';
import { annotated, inferred, list, single } from '../../settings/setting';

const K = 'k8s.aliyun.com/';

interface PodEip extends KubeObject {
  status?: { eipAddress?: string; privateIPAddress?: string };
}

type DnatEntry = Record<'externalIP' | 'externalPort' | 'internalIP' | 'internalPort' | 'ipProtocol', string>;

const PodEips = resource<PodEip>('alibabacloud.com/v1beta1', 'PodEIP', 'podeips');
const PodDnats = resource<KubeObject & { status?: { entries?: unknown } }>(
  'alibabacloud.com/v1beta1',
  'PodDNAT',
  'poddnats',
);

const release = textWhere('Follow, Never or a duration such as 5m', (text) =>
  /^(Follow|Never|([\d.]+(h|m|s|ms))+)$/.test(text),
);

export const alibabaEip = podAddress({
  type: 'AlibabaCloud-EIP',
  factory: 'alibabaEip',
  vendor: 'alibabacloud',
  summary: 'An elastic IP for each pod.',
  settings: {
    releaseStrategy: annotated(
      `${K}pod-eip-release-strategy`,
      single('ReleaseStrategy', release, 'When the IP is given up after its pod.'),
    ),
    poolId: annotated(`${K}eip-public-ip-address-pool-id`, single('PoolId', identifier, 'The address pool.')),
    resourceGroupId: annotated(
      `${K}eip-resource-group-id`,
      single('ResourceGroupId', identifier, 'The resource group.'),
    ),
    bandwidthMbps: annotated(`${K}eip-bandwidth`, single('Bandwidth', integer(1, 100_000), 'Peak bandwidth.')),
    bandwidthPackageId: annotated(
      `${K}eip-common-bandwidth-package-id`,
      single('BandwidthPackageId', identifier, 'A shared bandwidth package.'),
    ),
    chargeType: annotated(
      `${K}eip-internet-charge-type`,
      single('ChargeType', identifier, 'PayByTraffic or PayByBandwidth.'),
    ),
    description: annotated(`${K}eip-description`, single('Description', anyText, "The IP's description.")),
  },
  reads: [PodEips],
  keepsAddress: ({ releaseStrategy = 'Follow' }) => releaseStrategy !== 'Follow',
  annotations: ({ namespace, name }) => ({ [`${K}pod-with-eip`]: 'true', [`${K}eip-name`]: `${namespace}/${name}` }),
  addresses({ server, find, serves }) {
    const { eipAddress, privateIPAddress } = find(PodEips, server.name)?.status ?? {};
    return serves(PodEips) ? elasticIp(server.pod, eipAddress, privateIPAddress) : notInstalled(PodEips);
  },
});

export const alibabaNatGateway = podAddress({
  type: 'AlibabaCloud-NATGW',
  factory: 'alibabaNatGateway',
  vendor: 'alibabacloud',
  summary: 'Ports of a NAT gateway. The status gives ports as strings.',
  settings: {
    ports: annotated(
      `${K}pod-dnat-expose-port`,
      inferred(list('Ports', portNumber, 'Container ports that players reach.', { lastWins: true }), (containers) => [
        ...new Set(gamePorts(containers).map(({ containerPort }) => containerPort)),
      ]),
    ),
    protocol: annotated(`${K}pod-dnat-expose-protocol`, single('Protocol', identifier, 'The protocol of all ports.')),
    fixed: annotated(`${K}pod-dnat-fixed`, single('Fixed', boolean, 'Keeps the address when the pod is recreated.')),
  },
  reads: [PodDnats],
  annotations: () => ({ [`${K}pod-dnat`]: 'true' }),
  addresses({ server, settings, find, serves }) {
    const entries = recordsIn<DnatEntry>(find(PodDnats, server.name)?.status?.entries);
    if (!serves(PodDnats)) return notInstalled(PodDnats);
    if (entries.length < settings.ports.length) return NO_RESULT;
    return joined(
      entries.map(({ externalIP = '', externalPort = '', internalIP = '', internalPort = '', ipProtocol }) =>
        split({ inside: [internalIP], outside: [{ ip: externalIP }] }, [
          {
            name: String(internalPort),
            protocol: ipProtocol?.toUpperCase(),
            inside: String(internalPort),
            outside: String(externalPort),
          },
        ]),
      ),
    );
  },
});
