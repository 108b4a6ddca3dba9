import { Pods, Services } from '../../../lib/api/kubernetes/resources';
import { PUBLIC_IP as ip, Vendor } from '../../support/stand-ins/cloud';
import { ALI, annotated, type CloudCase, gate, NLB, noBalancer, noMember, PortProtocols, udp } from './case';

export function alibabaOnly(lb: (name: string) => string): CloudCase[] {
  const onDemand = { PortProtocols, MaxPort: '1001' };
  return [
    {
      set: 'multi',
      type: 'AlibabaCloud-Multi-NLBs',
      conf: { PortProtocols, NlbIdNames: `${lb('a')}/Telecom,${lb('b')}/BGP_PRO` },
      external: [
        {
          ip: '',
          endPoint: `${lb('a')}.nlb.example/Telecom,${lb('b')}.nlb.example/BGP_PRO`,
          ports: udp(1000, '7777-udp'),
        },
      ],
      objects: [
        [
          Services,
          'multi-0-bgp-pro',
          annotated(
            { [`${ALI}id`]: lb('b'), 'game.kruise.io/lb-belong-index': '0' },
            { spec: { allocateLoadBalancerNodePorts: false } },
          ),
        ],
        [Pods, 'multi-0', { spec: { readinessGates: gate('multi-0-telecom') } }],
      ],
      cuts: noBalancer('multi-0-telecom'),
    },
    {
      set: 'slb-shared',
      type: 'AlibabaCloud-SLB-SharedPort',
      conf: { PortProtocols, SlbIds: lb('s'), ManagedServiceSelector: 'role=gate' },
      external: [{ ip, ports: udp(7777) }],
      objects: [
        [Services, lb('s'), { spec: { selector: { 'service.k8s.alibaba/loadbalancer-id': lb('s') } } }],
        [
          Pods,
          'slb-shared-0',
          { metadata: { labels: { 'service.k8s.alibaba/loadbalancer-id': lb('s'), role: 'gate' } } },
        ],
      ],
      cuts: noMember('slb-shared-0'),
    },
    {
      set: 'nlb-shared',
      type: 'AlibabaCloud-NLB-SharedPort',
      conf: { PortProtocols, NlbIds: lb('n') },
      external: [{ ip: '', endPoint: `${lb('n')}.nlb.example`, ports: udp(7777) }],
      objects: [
        [
          Services,
          lb('n'),
          { metadata: { ownerReferences: [{ kind: 'GameServerSet' }] }, spec: { loadBalancerClass: NLB } },
        ],
      ],
      cuts: noMember('nlb-shared-0'),
    },
    {
      set: 'auto',
      type: 'AlibabaCloud-AutoNLBs',
      conf: { ...onDemand, ZoneMaps: 'a:v1,b:v2' },
      external: [{ ip: '', endPoint: 'auto-bgp-0.nlb.example/BGP', ports: udp(1000, 'udp-0-7777') }],
      objects: [
        [
          Services,
          'auto-bgp-1',
          annotated(
            { [`${ALI}zone-maps`]: 'a:v1,b:v2' },
            {
              spec: {
                ports: [
                  { port: 1000, targetPort: 'udp-2-7777' },
                  { port: 1001, targetPort: 'udp-3-7777' },
                ],
              },
            },
          ),
        ],
        [
          Pods,
          'auto-0',
          {
            spec: {
              readinessGates: gate('auto-bgp-0'),
              containers: [{ ports: [{ name: 'udp-0-7777', containerPort: 7777 }] }],
            },
          },
        ],
      ],
    },
    {
      set: 'v2',
      type: 'AlibabaCloud-AutoNLBs-V2',
      conf: { ...onDemand, ZoneMaps: 'vpc@a:v1,b:v2' },
      external: [{ ip: '', endPoint: 'id-v2-bgp-0.nlb.example/BGP', ports: udp(1000) }],
      objects: [
        [
          Vendor.Eips,
          'v2-eip-bgp-0-z1',
          {
            metadata: { labels: { 'game.kruise.io/eip-pool-index': '0-z1' } },
            spec: { isp: 'BGP', internetChargeType: 'PayByTraffic' },
          },
        ],
        [
          Vendor.Nlbs,
          'v2-bgp-1',
          {
            spec: {
              vpcId: 'vpc',
              zoneMappings: [{ zoneId: 'a', vSwitchId: 'v1', allocationId: 'id-v2-eip-bgp-1-z0' }, { zoneId: 'b' }],
            },
          },
        ],
        [Services, 'v2-3-bgp', annotated({ [`${ALI}id`]: 'id-v2-bgp-1' }, { spec: { ports: [{ port: 1001 }] } })],
      ],
      cuts: noBalancer('v2-0-bgp'),
    },
  ];
}
