// Dry runs, so nothing here disturbs the files that share the cluster.
import { App, Chart, Size } from 'cdk8s';
import { Cpu } from 'cdk8s-plus-27';
import { ControllerImage, Hub } from 'shardkit';
import { synth } from 'shardkit/testing';
import { Namespaces } from '../../lib/api/kubernetes/resources';
import { api, eventually, useScope } from '../support';
import { exampleApps, EXAMPLES } from '../support/examples';
import { platformObjects } from '../support/platform-objects';

const scope = useScope({ managers: [] });

/** A dry run cannot make the namespace that the next object needs, so all go to this file's. */
async function dryRun(object: any) {
  const { namespaced } = await api.resourceOf(object);
  const metadata = { ...object.metadata, ...(namespaced && { namespace: scope.namespace }) };
  return api.apply({ ...object, metadata }, { dryRun: 'All', fieldValidation: 'Strict' });
}

/** Our CRDs store templates verbatim, so the API server checks those only as objects of their own. */
function templatesIn({ apiVersion, metadata, spec }: any) {
  if (!apiVersion.includes('.kruise.io/')) return [];
  const pod = spec.gameServerTemplate ?? spec.template;
  if (!pod) return [];
  const claims: any[] = pod.volumeClaimTemplates ?? spec.volumeClaimTemplates ?? [];
  const volumes = [
    ...(pod.spec.volumes ?? []),
    ...claims.map((claim) => ({ name: claim.metadata.name, emptyDir: {} })),
    ...(spec.shardkit?.existingClaims ?? []).map(({ volume }) => ({ name: volume, emptyDir: {} })),
  ];
  const template = { metadata: pod.metadata, spec: { ...pod.spec, volumes } };
  return [
    { apiVersion: 'v1', kind: 'PodTemplate', metadata: { name: metadata.name }, template },
    ...claims.map((claim) => ({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', ...claim })),
  ];
}

const checked = new Set<string>();

async function refusalsOf(objects: any[]) {
  const refusals: string[] = [];
  for (const object of objects.flatMap((object) => [object, ...templatesIn(object)])) {
    const json = JSON.stringify(object);
    if (checked.has(json)) continue;
    await dryRun(object).then(
      () => checked.add(json),
      (error) => refusals.push(error.message),
    );
  }
  return refusals;
}

test.each(EXAMPLES)('the API server accepts %s under strict field validation', async (name) => {
  expect(await refusalsOf(exampleApps(name).flatMap((app) => synth(app)))).toEqual([]);
});

test('strict validation does see a stray field, in a set and in its pod template', async () => {
  const set: any = synth(exampleApps('quickstart')[0]).find(({ kind }) => kind === 'GameServerSet');
  set.spec.replica = 3;
  set.spec.gameServerTemplate.spec.hostname2 = 'x';
  expect(await refusalsOf([set])).toEqual([expect.stringContaining('replica'), expect.stringContaining('hostname2')]);
});

test("the API server accepts a platform with the operator's settings", async () => {
  const spread = { maxSkew: 1, topologyKey: 'topology.kubernetes.io/zone', whenUnsatisfiable: 'ScheduleAnyway' };
  const objects = platformObjects({
    crds: false,
    imagePullSecrets: ['registry'],
    scheduling: { tolerations: [{ operator: 'Exists' }], topologySpreadConstraints: [spread] },
    gameManager: { resources: { cpu: { request: Cpu.units(0.5) }, ephemeralStorage: { limit: Size.mebibytes(100) } } },
    networkPolicies: {
      metricsFrom: ['monitoring'],
      servicesFrom: ['keda'],
      webhooksFrom: ['10.0.0.0/28', 'fd00::/64'],
    },
    monitoring: { serviceMonitor: false, alerts: false },
  });
  expect(await refusalsOf(objects)).toEqual([]);
});

test('the API server accepts a hub behind an Ingress', async () => {
  const app = new App();
  new Hub(new Chart(app, 'hub'), 'hub', {
    image: ControllerImage.fromRegistry('registry.example.com/shardkit:1'),
    url: 'https://hub.example.com',
    behindTlsProxy: true,
    expose: { type: 'Ingress', className: 'edge', tlsSecret: 'hub-tls' },
    clusters: [{ name: 'eu', tokenSecret: 'eu-token' }],
    oidc: { issuer: 'https://login.example.com', clientId: 'hub', caConfigMap: 'ca' },
  });
  expect(await refusalsOf(synth(app))).toEqual([]);
});

test("the managers' pods pass the restricted Pod Security level", async () => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await api.patch(Namespaces, { name: scope.namespace }, { metadata: { labels } });
  const pods = platformObjects({ image: ControllerImage.inline(), crds: false })
    .filter(({ kind }) => kind === 'Deployment')
    .map(({ metadata, spec }) => {
      const { serviceAccountName, priorityClassName, ...rest } = spec.template.spec;
      return { apiVersion: 'v1', kind: 'Pod', metadata: { name: metadata.name }, spec: rest };
    });
  const asRoot = { ...pods[0], spec: { ...pods[0].spec, securityContext: { runAsUser: 0 } } };
  await eventually(() => expect(dryRun(asRoot)).rejects.toThrow('violates PodSecurity "restricted'));
  expect(pods.length).toBeGreaterThanOrEqual(2);
  expect(await refusalsOf(pods)).toEqual([]);
});
