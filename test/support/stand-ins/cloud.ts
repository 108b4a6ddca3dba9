// Stands in for the controllers of clouds and gateways. It answers what is asked for, and moves no traffic.
import type { Resource } from '../../../lib/api/kubernetes/object';
import { Pods, resource, Services } from '../../../lib/api/kubernetes/resources';
import { sameJson } from '../../../lib/support/equality';
import { tolerate } from '../api';
import { eventually } from '../eventually';
import type { TestNamespace } from '../namespace';

const GATEWAY_API = 'gateway.networking.k8s.io';

export const Vendor = {
  PodEips: resource('alibabacloud.com/v1beta1', 'PodEIP', 'podeips'),
  PodDnats: resource('alibabacloud.com/v1beta1', 'PodDNAT', 'poddnats'),
  Eips: resource('eip.alibabacloud.com/v1alpha1', 'EIP', 'eips'),
  Nlbs: resource('nlboperator.alibabacloud.com/v1', 'NLB', 'nlbs'),
  TargetGroups: resource('elbv2.services.k8s.aws/v1alpha1', 'TargetGroup', 'targetgroups'),
  Listeners: resource('elbv2.services.k8s.aws/v1alpha1', 'Listener', 'listeners'),
  Bindings: resource('elbv2.k8s.aws/v1beta1', 'TargetGroupBinding', 'targetgroupbindings'),
  Gateways: resource(`${GATEWAY_API}/v1`, 'Gateway', 'gateways'),
  HttpRoutes: resource(`${GATEWAY_API}/v1`, 'HTTPRoute', 'httproutes'),
  // One at the newer version and one at the older, so that the manager has to find out which is served.
  TcpRoutes: resource(`${GATEWAY_API}/v1`, 'TCPRoute', 'tcproutes'),
  UdpRoutes: resource(`${GATEWAY_API}/v1alpha2`, 'UDPRoute', 'udproutes'),
};

export const VENDOR_CRDS = Object.values(Vendor).map(({ group, version, kind, plural }) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, a stand-in' } },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind, plural },
    versions: [
      {
        name: version,
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
}));

export const PUBLIC_IP = '203.0.113.7';

function ingressFor({ metadata: { name, annotations = {} }, spec }: any) {
  const asked = annotations['metallb.io/loadBalancerIPs'] ?? annotations['lbipam.cilium.io/ips'] ?? spec.loadBalancerIP;
  if (spec.loadBalancerClass !== 'alibabacloud.com/nlb') return { ip: asked ?? PUBLIC_IP };
  return { hostname: `${annotations['service.beta.kubernetes.io/alibaba-cloud-loadbalancer-id'] ?? name}.nlb.example` };
}

/** What the vendors that answer in annotations of the pod write there. */
function answersFor({ metadata: { annotations = {} }, status }: any): Record<string, string> {
  const T = 'networking.cloud.tencent.com/';
  const mapped = (annotations[`${T}clb-port-mapping`] ?? '')
    .split('\n')
    .filter(Boolean)
    .map((line: string, index: number) => {
      const [port, protocol] = line.split(' ');
      return { port: Number(port), protocol, hostname: 'clb.example', loadbalancerPort: 30_000 + index };
    });
  return {
    ...(annotations['vke.volcengine.com/primary-eip-allocate'] && {
      'vke.volcengine.com/allocated-eips': JSON.stringify([
        { EipId: 'eip-1', EipAddress: PUBLIC_IP, EniIp: status.podIP },
      ]),
    }),
    ...(annotations['jdos.jd.com/eip.enable'] && { 'jdos.jd.com/eip.id': 'fip-1', 'jdos.jd.com/eip.ip': PUBLIC_IP }),
    ...(annotations['yangtse.io/pod-with-eip'] && { 'yangtse.io/allocated-ipv4-eip': PUBLIC_IP }),
    ...(annotations[`${T}enable-clb-port-mapping`] === 'true' && {
      [`${T}clb-port-mapping-status`]: 'Ready',
      [`${T}clb-port-mapping-result`]: JSON.stringify(mapped),
    }),
  };
}

/** Gives LoadBalancer Services an address. */
export function runBalancerStandIn(scope: TestNamespace) {
  return answer(scope, Services, async (service) => {
    if (service.spec.type !== 'LoadBalancer') return;
    const [wanted, [given]] = [ingressFor(service), service.status.loadBalancer.ingress ?? []];
    if (wanted.ip === given?.ip && wanted.hostname === given?.hostname) return;
    // With the version, since the API server refuses an address on a Service that has meanwhile changed its type.
    const patch = {
      metadata: { resourceVersion: service.metadata.resourceVersion },
      status: { loadBalancer: { ingress: [wanted] } },
    };
    await scope.patch(Services, service.metadata.name, patch, { subresource: 'status' });
  });
}

/** Needs `VENDOR_CRDS`. */
export async function runCloudStandIn(scope: TestNamespace) {
  const report = (kind: Resource, statusOf: (object: any) => object) =>
    answer(scope, kind, async (object) => {
      const status = statusOf(object);
      if (!sameJson(status, object.status))
        await scope.patch(kind, object.metadata.name, { status }, { subresource: 'status' });
    });
  const publish = async (kind: Resource, name: string, status: object) => {
    await scope.apply({ apiVersion: `${kind.group}/${kind.version}`, kind: kind.kind, metadata: { name } });
    await scope.patch(kind, name, { status }, { subresource: 'status' });
  };
  const managed = ({ metadata }: any) => ({
    conditions: [{ type: 'ACK.ResourceSynced', status: 'True' }],
    ackResourceMetadata: { arn: `arn:${metadata.name}` },
  });
  const accepted = ({ metadata, spec }: any) => ({
    parents: [
      {
        parentRef: spec.parentRefs[0],
        conditions: [{ type: 'Accepted', status: 'True', observedGeneration: metadata.generation }],
      },
    ],
  });

  await Promise.all([
    runBalancerStandIn(scope),
    report(Vendor.Eips, ({ metadata }) => ({ allocationID: `id-${metadata.name}` })),
    report(Vendor.Nlbs, ({ metadata }) => ({ loadBalancerId: `id-${metadata.name}` })),
    report(Vendor.TargetGroups, managed),
    report(Vendor.Listeners, managed),
    answer(scope, Vendor.Bindings, async ({ metadata, spec }) => {
      const conditions = [{ type: `target-health.elbv2.k8s.aws/${metadata.name}`, status: 'True' }];
      await scope.patch(
        Pods,
        spec.serviceRef.name,
        { status: { conditions } },
        { type: 'strategic', subresource: 'status' },
      );
    }),
    report(Vendor.Gateways, () => ({ addresses: [{ type: 'IPAddress', value: PUBLIC_IP }] })),
    ...[Vendor.HttpRoutes, Vendor.TcpRoutes, Vendor.UdpRoutes].map((kind) => report(kind, accepted)),
    answer(scope, Pods, async (pod) => {
      const {
        metadata: { name, annotations = {} },
        spec,
        status,
      } = pod;
      if (!status.podIP) return;
      const answers = answersFor(pod);
      if (!sameJson({ ...annotations, ...answers }, annotations))
        await scope.patch(Pods, name, { metadata: { annotations: answers } });
      const conditions = spec.readinessGates
        .map(({ conditionType: type }: any) => ({ type, status: 'True' }))
        .filter(
          ({ type }: any) =>
            type.startsWith('service.readiness.') && !status.conditions.some((c: any) => c.type === type),
        );
      if (conditions.length > 0)
        await scope.patch(Pods, name, { status: { conditions } }, { type: 'strategic', subresource: 'status' });
      if (annotations['k8s.aliyun.com/pod-with-eip'])
        await publish(Vendor.PodEips, name, { eipAddress: PUBLIC_IP, privateIPAddress: status.podIP });
      const entries = annotations['k8s.aliyun.com/pod-dnat-expose-port']
        ?.split(',')
        .map((internalPort: string, index: number) => ({
          ...{
            externalIP: PUBLIC_IP,
            externalPort: String(40_000 + index),
            internalIP: status.podIP,
            internalPort,
            ipProtocol: 'udp',
          },
        }));
      if (entries) await publish(Vendor.PodDnats, name, { entries });
    }),
  ]);
}

/** A write that loses a race needs no retry, because the version that won is answered too. */
function answer(scope: TestNamespace, kind: Resource, respond: (object: any) => Promise<void>) {
  return scope.watch(kind, (object, gone) => {
    // An API server that is restarting is asked again.
    if (!gone && !object.metadata.deletionTimestamp)
      void eventually(() => respond(object).catch(tolerate(403, 404, 409)));
  });
}
