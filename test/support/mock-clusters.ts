// What OpenShift and GKE Autopilot do to pods, as their manuals describe it.
import { AccessReviews, Namespaces, Nodes } from '../../lib/api/kubernetes/resources';
import { SecurityContextConstraints } from '../../lib/api/platform/openshift';
import { api } from './api';
import { eventually } from './eventually';
import type { TestNamespace } from './namespace';
import { startPodWebhook } from './pod-admission';
import { simulatedNode } from './stand-ins/simulation';
import { MANAGERS } from './synthesised';

const HOMES = Object.values(MANAGERS).map(({ namespace }) => namespace);
const containersOf = ({ containers, initContainers = [] }: any): any[] => [...containers, ...initContainers];
const hostPortsOf = (spec: any) =>
  containersOf(spec).flatMap(({ ports = [] }) => ports.filter(({ hostPort }: any) => hostPort));
const usesHost = (spec: any) => spec.hostNetwork || spec.volumes?.some(({ hostPath }: any) => hostPath);

/** Admits pods as `restricted-v2` does, unless their creator or account may use another SCC. Returns the scope's first user. */
export async function mockOpenShift(scope: TestNamespace) {
  const { group, version, kind, plural } = SecurityContextConstraints;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await scope.apply({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Cluster',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  });
  await eventually(() => api.list(SecurityContextConstraints));

  const firstUsers = new Map([scope.namespace, ...HOMES].map((name, index) => [name, 1_000_680_000 + index * 10_000]));
  for (const [name, first] of firstUsers) {
    const annotate = (range: string | null) => ({
      annotations: { 'openshift.io/sa.scc.uid-range': range, 'openshift.io/sa.scc.supplemental-groups': range },
    });
    if (!(await api.find(Namespaces, { name }))) await api.create(Namespaces, { metadata: { name } });
    await api.patch(Namespaces, { name }, { metadata: annotate(`${first}/10000`) });
    if (HOMES.includes(name)) scope.atEnd(() => api.patch(Namespaces, { name }, { metadata: annotate(null) }));
  }

  await startPodWebhook(
    scope,
    async ({ metadata, spec }, { namespace, userInfo }) => {
      const mayUse = async (name: string) => {
        const resourceAttributes = { verb: 'use', group, resource: plural, name, namespace };
        const users = [userInfo.username, `system:serviceaccount:${namespace}:${spec.serviceAccountName}`];
        const reviews = users.map((user) => api.create(AccessReviews, { spec: { user, resourceAttributes } }));
        return (await Promise.all(reviews)).some(({ status }) => status.allowed);
      };
      const refused = (why: string) => `unable to validate against any security context constraint: ${why}`;
      if (metadata.annotations?.['openshift.io/required-scc'] === 'privileged')
        return (await mayUse('privileged')) ? undefined : refused('not usable by user or serviceaccount');
      if (usesHost(spec)) return refused('the host is not allowed to be used');
      if (hostPortsOf(spec).length > 0) {
        const fitting = (await api.list(SecurityContextConstraints)).filter(({ allowHostPorts }) => allowHostPorts);
        const usable = await Promise.all(fitting.map(({ metadata }) => mayUse(metadata.name)));
        if (!usable.includes(true)) return refused('Host ports are not allowed to be used');
      }
      const first = firstUsers.get(namespace)!;
      spec.securityContext = { fsGroup: first, ...spec.securityContext };
      if (spec.securityContext.fsGroup !== first) return refused('fsGroup is not an allowed group');
      for (const container of containersOf(spec)) {
        container.securityContext = {
          runAsUser: spec.securityContext.runAsUser ?? first,
          ...container.securityContext,
        };
        const { runAsUser, capabilities } = container.securityContext;
        if (runAsUser < first || runAsUser >= first + 10_000) return refused(`runAsUser ${runAsUser} is out of range`);
        if (capabilities?.add?.length) return refused('capability may not be added');
      }
      return undefined;
    },
    HOMES,
  );
  return firstUsers.get(scope.namespace)!;
}

/** A node that runs nothing, by which a cluster is recognised. */
export async function addNodeLike(
  scope: TestNamespace,
  name: string,
  nodeInfo: object,
  labels?: Record<string, string>,
) {
  const node = simulatedNode(name, { pool: scope.pool, labels });
  await api.create(Nodes, { ...node, status: { ...node.status, nodeInfo } });
  scope.atEnd(() => api.delete(Nodes, { name }));
}

/** Refuses access to the host, raises small CPU requests, and replaces host ports with its own choice. */
export async function mockAutopilot(scope: TestNamespace) {
  await addNodeLike(scope, 'gk3-mock-pool-1', { kubeletVersion: 'v1.33.5-gke.1080000' });
  let assigned = 0;
  await startPodWebhook(
    scope,
    ({ metadata, spec }) => {
      if (usesHost(spec)) return 'GKE Warden rejected the request: hostNetwork and hostPath are not allowed';
      const range = metadata.annotations?.['autopilot.gke.io/host-port-assignment'];
      for (const port of hostPortsOf(spec)) {
        if (!range) return 'GKE Warden rejected the request: a host port is not allowed';
        port.hostPort = JSON.parse(range).max - assigned++;
      }
      for (const container of spec.containers) {
        container.resources = { ...container.resources, requests: { cpu: '50m', ...container.resources?.requests } };
      }
      return undefined;
    },
    HOMES,
  );
}

/** An admission policy that refuses pods, Jobs, Deployments and DaemonSets that break a company's rules. */
export async function requireCompanyRules(scope: TestNamespace, { label, registry }: Record<string, string>) {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name: scope.namespace };
  const values = [scope.namespace, ...HOMES];
  const rule = (group: string, ...resources: string[]) => ({
    apiGroups: [group],
    apiVersions: ['v1'],
    operations: ['CREATE'],
    resources,
  });
  const everyContainer = (test: string) => `object.kind != 'Pod' || object.spec.containers.all(c, ${test})`;
  const validations = [
    `has(object.metadata.labels) && '${label}' in object.metadata.labels`,
    everyContainer(`c.image.startsWith('${registry}/')`),
    everyContainer("has(c.resources.limits) && 'memory' in c.resources.limits"),
  ].map((expression) => ({ expression }));
  const matchConstraints = {
    namespaceSelector: { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values }] },
    resourceRules: [rule('', 'pods'), rule('batch', 'jobs'), rule('apps', 'deployments', 'daemonsets')],
  };
  await scope.apply({
    apiVersion,
    kind: 'ValidatingAdmissionPolicy',
    metadata,
    spec: { matchConstraints, validations },
  });
  const spec = { policyName: metadata.name, validationActions: ['Deny'] };
  await scope.apply({ apiVersion, kind: 'ValidatingAdmissionPolicyBinding', metadata, spec });
  await eventually(() =>
    expect(scope.kubectl(['run', 'trial', '--image=busybox:1', '--dry-run=server'])).rejects.toThrow('denied request'),
  );
}
