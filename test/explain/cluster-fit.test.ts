import { CLUSTER_KINDS } from '../../lib/api/platform/clusters';
import { checkKind, checkSocket, recognise, shapeOf } from '../../lib/explain/cluster-fit';
import { platformOutline } from '../support/synthesised';

const node = (name: string, runtime = 'containerd://2.0.6', more = {}) => ({
  metadata: { name },
  status: { nodeInfo: { containerRuntimeVersion: runtime, kubeletVersion: 'v1.33.5' } },
  ...more,
});
const cluster = (version: string, nodes: object[] | undefined, apiGroups: string[] = []) => ({
  version,
  nodes,
  apiGroups,
});

const CLUSTERS = {
  generic: cluster('v1.34.3', [node('a')]),
  eks: cluster('v1.33.5-eks-3025e55', [node('ip-10-0-0-1.ec2.internal')]),
  gke: cluster('v1.33.5-gke.1080000', [node('gke-eu-pool-1')], ['auto.gke.io']),
  'gke-autopilot': cluster('v1.33.5-gke.1080000', [node('gk3-eu-pool-1')], ['auto.gke.io']),
  aks: cluster('v1.33.5', [node('', undefined, { metadata: { labels: { 'kubernetes.azure.com/cluster': 'MC_eu' } } })]),
  openshift: cluster('v1.32.7', [node('a', 'cri-o://1.32.7')], ['security.openshift.io']),
  k3s: cluster('v1.33.5+k3s1', [node('a', 'containerd://2.1.4-k3s1')]),
  rke2: cluster('v1.33.5+rke2r1', [node('a', 'containerd://2.1.4-k3s2')]),
  kind: cluster('v1.34.0', [node('a', undefined, { spec: { providerID: 'kind://docker/test/a' } })]),
};

const levels = (facts: any, props: object) =>
  [checkKind, checkSocket].map((check) => check(facts, shapeOf(platformOutline(props))).level);

test.each(CLUSTER_KINDS)('%s is recognised, and the platform of that name fits it', (kind) => {
  expect(recognise(CLUSTERS[kind])).toBe(kind);
  expect(levels(CLUSTERS[kind], { cluster: kind })).toEqual(['ok', kind === 'gke-autopilot' ? 'skipped' : 'ok']);
});

test('GKE with no nodes is Autopilot, but not when the nodes cannot be listed', () => {
  expect([[], undefined].map((nodes) => recognise({ ...CLUSTERS.gke, nodes }))).toEqual(['gke-autopilot', 'gke']);
});

test.each([
  { rule: 'the default platform fits EKS', facts: CLUSTERS.eks, props: {}, wanted: ['ok', 'ok'] },
  { rule: 'it runs on AKS, with a warning', facts: CLUSTERS.aks, props: {}, wanted: ['warning', 'ok'] },
  { rule: 'it does not fit OpenShift', facts: CLUSTERS.openshift, props: {}, wanted: ['problem', 'problem'] },
  { rule: "it does not find k3s's socket", facts: CLUSTERS.k3s, props: {}, wanted: ['ok', 'problem'] },
  {
    rule: 'the socket alone is enough on k3s',
    facts: CLUSTERS.k3s,
    props: { daemon: { socket: 'k3s' } },
    wanted: ['ok', 'ok'],
  },
  {
    rule: 'a path is trusted',
    facts: CLUSTERS.k3s,
    props: { daemon: { socket: '/run/own.sock' } },
    wanted: ['ok', 'ok'],
  },
  {
    rule: 'GKE with no nodes may be Standard',
    facts: { ...CLUSTERS.gke, nodes: [] },
    props: {},
    wanted: ['warning', 'ok'],
  },
  { rule: 'Autopilot refuses the daemon', facts: CLUSTERS['gke-autopilot'], props: {}, wanted: ['problem', 'ok'] },
  {
    rule: 'without it, only host ports are lost',
    facts: CLUSTERS['gke-autopilot'],
    props: { daemon: false },
    wanted: ['warning', 'skipped'],
  },
  {
    rule: "OpenShift's platform fits nothing else",
    facts: CLUSTERS.eks,
    props: { cluster: 'openshift' },
    wanted: ['problem', 'problem'],
  },
  {
    rule: 'mixed runtimes are a warning',
    facts: cluster('v1.34.3', [node('a'), node('b', 'cri-o://1.34.0')]),
    props: {},
    wanted: ['ok', 'warning'],
  },
  {
    rule: 'Docker needs a path',
    facts: cluster('v1.34.3', [node('a', 'docker://28.1.1')]),
    props: {},
    wanted: ['ok', 'problem'],
  },
])('$rule', ({ facts, props, wanted }) => expect(levels(facts, props)).toEqual(wanted));
