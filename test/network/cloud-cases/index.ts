// For each cloud network type: its settings, and the expected address and objects.
import { Pods, Services } from '../../../lib/api/kubernetes/resources';
import type { Conf } from '../../support/network-block';
import { PUBLIC_IP as ip, Vendor } from '../../support/stand-ins/cloud';
import { alibabaOnly } from './alibaba';
import { ALI, annotated, type CloudCase, ELB, NLB, noBalancer, PortProtocols, SB, udp } from './case';

/** `unique` goes into load balancer ids, because port claims are cluster-scoped. */
export function cloudCases(unique: string): CloudCase[] {
  const lb = (name: string) => `lb-${unique}-${name}`;
  return [...sharedBalancers(lb), ...alibabaOnly(lb), ...POD_ADDRESSES, aws(unique), ...presets(unique)];
}

function sharedBalancers(lb: (name: string) => string): CloudCase[] {
  const row = (
    set: string,
    type: string,
    conf: Conf,
    port: number,
    annotations: object,
    spec: object,
    host: object = { ip },
  ): CloudCase => ({
    set,
    type,
    conf: { PortProtocols, ...conf },
    external: [{ ...host, ports: udp(port) }],
    objects: [[Services, `${set}-0`, annotated(annotations, { spec: { type: 'LoadBalancer', ...spec } })]],
    cuts: noBalancer(`${set}-0`),
  });
  const listener = {
    protocol: 'UDP',
    connectionIdleTimeSeconds: 600,
    backend: { proxyProtocol: false, algorithm: 'RoundRobin' },
  };
  const jdSpec = {
    version: 'v1',
    loadBalancerId: lb('jd'),
    loadBalancerType: 'nlb',
    internal: false,
    listeners: [listener],
  };
  return [
    row(
      'slb',
      'AlibabaCloud-SLB',
      { SlbIds: lb('slb') },
      500,
      {
        [`${ALI}id`]: lb('slb'),
        [`${ALI}force-override-listeners`]: 'true',
        [`${ALI}health-check-switch`]: 'on',
        [`${ALI}health-check-flag`]: 'off',
      },
      { ports: [{ name: '7777-udp', port: 500, targetPort: 7777 }] },
    ),
    row(
      'nlb',
      'AlibabaCloud-NLB',
      { NlbIds: lb('nlb') },
      1000,
      { [`${ALI}id`]: lb('nlb'), [`${ALI}health-check-connect-port`]: '0' },
      { loadBalancerClass: NLB, externalTrafficPolicy: 'Local', ports: [{ name: '7777' }] },
      { ip: '', endPoint: `${lb('nlb')}.nlb.example` },
    ),
    row(
      'clb',
      'Volcengine-CLB',
      {
        ClbIds: lb('clb'),
        AllocateLoadBalancerNodePorts: 'false',
        Annotations: `${SB}volcengine-loadbalancer-scheduler:sh`,
      },
      550,
      { [`${SB}volcengine-loadbalancer-id`]: lb('clb'), [`${SB}volcengine-loadbalancer-scheduler`]: 'sh' },
      { allocateLoadBalancerNodePorts: false, ports: [expect.not.objectContaining({ nodePort: expect.anything() })] },
    ),
    row(
      'jd',
      'JdCloud-NLB',
      { NlbIds: lb('jd') },
      500,
      { [`${SB}jdcloud-loadbalancer-id`]: lb('jd'), [`${SB}jdcloud-load-balancer-spec`]: JSON.stringify(jdSpec) },
      {},
    ),
    row(
      'elb',
      'HwCloud-ELB',
      { ElbIds: lb('elb'), ElbClass: 'shared' },
      500,
      { [`${ELB}id`]: lb('elb'), [`${ELB}class`]: 'shared', [`${ELB}connection-limit`]: '-1' },
      {},
    ),
    row(
      'cce',
      'HwCloud-CCE-ELB',
      { [`${ELB}id`]: lb('cce'), [`${ELB}class`]: 'performance' },
      32768,
      { [`${ELB}id`]: lb('cce'), [`${ELB}class`]: 'performance' },
      {},
    ),
    row(
      'cce-auto',
      'HwCloud-CCE-ELB',
      { [`${ELB}autocreate`]: '{"type":"public"}' },
      32768,
      { [`${ELB}autocreate`]: '{"type":"public"}' },
      {},
    ),
  ];
}

const onPod = (set: string, type: string, conf: Conf, annotations: object, external: object = { ip }): CloudCase => ({
  ...{ set, type, conf, external: [external] },
  objects: [[Pods, `${set}-0`, annotated(annotations)]],
});

const TENCENT = 'networking.cloud.tencent.com/';

const POD_ADDRESSES: CloudCase[] = [
  onPod(
    'ali-eip',
    'AlibabaCloud-EIP',
    { Bandwidth: '3' },
    { 'k8s.aliyun.com/pod-with-eip': 'true', 'k8s.aliyun.com/eip-bandwidth': '3' },
  ),
  onPod(
    'nat',
    'AlibabaCloud-NATGW',
    { Ports: '7777', Protocol: 'udp' },
    { 'k8s.aliyun.com/pod-dnat-expose-protocol': 'udp' },
    { ip, ports: udp('40000') },
  ),
  onPod(
    'volc-eip',
    'Volcengine-EIP',
    { isp: 'BGP', bandwidth: '10' },
    { 'vke.volcengine.com/primary-eip-attributes': '{"isp":"BGP","bandwidth":10}' },
  ),
  onPod(
    'jd-eip',
    'JdCloud-EIP',
    { Bandwidth: '10', Fixed: 'true' },
    { 'jdos.jd.com/eip.bandwith': '10', 'jdos.jd.com/eip.static': 'true' },
  ),
  onPod('hw-eip', 'HwCloud-CCE-EIP', { 'yangtse.io/pod-with-eip': 'true' }, { 'yangtse.io/pod-with-eip': 'true' }),
  {
    ...onPod(
      'tencent',
      'TencentCloud-CLB',
      { PortProtocols, PortPool: 'pool' },
      { [`${TENCENT}clb-port-mapping`]: '7777 UDP pool\n' },
      { ip: 'clb.example', ports: udp(30000) },
    ),
    cuts: async (find) =>
      (await find(Pods, 'tencent-0')).metadata.annotations[`${TENCENT}enable-clb-port-mapping`] === 'false',
  },
];

function aws(unique: string): CloudCase {
  const loadBalancerARN = `arn:aws:elasticloadbalancing:eu-west-1:123456789012:loadbalancer/net/${unique}/50dc6c49`;
  const [name, targetGroupARN] = ['aws-0-30001', 'arn:aws-0-30001'];
  return {
    set: 'aws',
    type: 'AmazonWebServices-NLB',
    conf: {
      PortProtocols,
      NlbARNs: loadBalancerARN,
      NlbVPCId: 'vpc-1',
      NlbHealthCheck: 'healthCheckPort:8080,healthyThresholdCount:2',
    },
    external: [{ ip: '', endPoint: `${unique}-50dc6c49.elb.eu-west-1.amazonaws.com`, ports: udp(30001) }],
    objects: [
      [
        Vendor.TargetGroups,
        name,
        {
          metadata: { labels: { 'aws-load-balancer-nlb-target-group-synced': 'true' } },
          spec: {
            name: expect.stringMatching(`^${name}-\\w+$`),
            targets: [{ id: expect.stringMatching(/^\d+\./), port: 7777 }],
            port: 7777,
            protocol: 'UDP',
            vpcID: 'vpc-1',
            healthCheckPort: '8080',
            healthyThresholdCount: 2,
          },
        },
      ],
      [
        Vendor.Listeners,
        name,
        { spec: { loadBalancerARN, port: 30001, defaultActions: [{ type: 'forward', targetGroupARN }] } },
      ],
      [Vendor.Bindings, 'aws-0', { spec: { targetGroupARN, serviceRef: { name: 'aws-0', port: 30001 } } }],
    ],
    cuts: async (find) => !(await find(Vendor.Bindings, 'aws-0')),
  };
}

function presets(unique: string): CloudCase[] {
  const address = (last: number) => `198.19.${Number(unique.split('-').at(-1)) % 256}.${last}`;
  const row = (set: string, conf: Conf, host: string, port: number, annotations: object): CloudCase => ({
    set,
    type: 'Kubernetes-LoadBalancer',
    conf: { PortProtocols, ...conf },
    external: [{ ip: host, ports: udp(port) }],
    objects: [
      [
        Services,
        `${set}-0`,
        annotated(annotations, { spec: expect.not.objectContaining({ loadBalancerIP: expect.anything() }) }),
      ],
    ],
    cuts: async (find) => !(await find(Services, `${set}-0`)).spec.selector['statefulset.kubernetes.io/pod-name'],
  });
  return [
    row('own', {}, ip, 7777, {}),
    row('metal', { Preset: 'MetalLB', Addresses: address(1) }, address(1), 7000, {
      'metallb.io/allow-shared-ip': 'shardkit',
    }),
    row('cilium', { Preset: 'Cilium', Addresses: address(2) }, address(2), 7000, {
      'lbipam.cilium.io/sharing-key': 'shardkit',
    }),
    row('aks', { Preset: 'AKS', Addresses: `pip-${unique}` }, ip, 7000, { [`${SB}azure-pip-name`]: `pip-${unique}` }),
  ];
}
