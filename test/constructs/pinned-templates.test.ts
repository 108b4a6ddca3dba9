import { Size } from 'cdk8s';
import { Construct } from 'constructs';
import { AdvancedStatefulSet, DedicatedServer, GameServerSet, Network } from 'shardkit';
import { arena, newChart, objectsOf } from './charts';

// A change to any of these restarts the servers of everyone who upgrades. Put new behaviour behind a new prop.

const hardened = (name: string) => ({
  name,
  image: 'arena:1',
  env: [{ name: 'HOME', value: '/tmp' }],
  volumeMounts: [{ name: `tmp-${name}`, mountPath: '/tmp' }],
  securityContext: {
    runAsUser: 1000,
    runAsGroup: 1000,
    runAsNonRoot: true,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  },
});
const always = { automountServiceAccountToken: false, enableServiceLinks: false };
const around = (name: string) => ({
  ...always,
  securityContext: { fsGroup: 1000, fsGroupChangePolicy: 'OnRootMismatch' },
  volumes: [{ name: `tmp-${name}`, emptyDir: {} }],
});
const annotations = (volumes: string) => ({ 'cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes': volumes });

test('the pod template of a basic GameServerSet is unchanged', () => {
  const { spec } = arena({
    args: ['sv_map arena'],
    replicas: 3,
    ports: [{ name: 'game', port: 8303, protocol: 'UDP' }],
    network: Network.hostPort(),
  });
  const ports = [{ name: 'game', containerPort: 8303, protocol: 'UDP' }];
  expect(spec().gameServerTemplate).toStrictEqual({
    metadata: { annotations: annotations('tmp-game') },
    spec: { ...around('game'), containers: [{ ...hardened('game'), args: ['sv_map arena'], ports }] },
  });
  // The network's settings are an annotation of the pod.
  expect(spec().network).toStrictEqual({
    networkType: 'Kubernetes-HostPort',
    networkConf: [{ name: 'ContainerPorts', value: 'game:8303/UDP' }],
  });
});

test('the pod template of an unhardened image is unchanged', () => {
  expect(arena({ hardened: false }).spec().gameServerTemplate).toStrictEqual({
    spec: { ...always, containers: [{ name: 'game', image: 'arena:1' }] },
  });
});

test('the pod template of an AdvancedStatefulSet is unchanged', () => {
  const chart = newChart();
  new AdvancedStatefulSet(chart, 'lobby', { image: 'arena:1' });
  expect(objectsOf(chart, 'StatefulSet')[0].spec.template).toStrictEqual({
    metadata: { labels: { 'app.kubernetes.io/name': 'lobby' }, annotations: annotations('tmp-main') },
    spec: {
      ...around('main'),
      containers: [hardened('main')],
      readinessGates: [{ conditionType: 'InPlaceUpdateReady' }],
    },
  });
});

test('the names and order of what mounts, storage, files and sidecars add are unchanged', () => {
  const chart = newChart();
  new DedicatedServer(chart, 'world', {
    image: 'arena:1',
    ports: [{ port: 1 }],
    env: { ID: { server: 'id' } },
    mounts: [
      { path: '/a', emptyDir: 'maps' },
      { path: '/b', secret: 'tls.v1' },
      { path: '/c', configMap: 'rules' },
      { path: '/d', claim: 'assets' },
    ],
    storage: { size: Size.gibibytes(1), path: '/data' },
    files: { '/etc/z.cfg': 'same', '/etc/a b.cfg': ['own'] },
    sidecars: [{ name: 'sync', image: 'arena:1' }],
  });
  const { metadata, spec, volumeClaimTemplates } = objectsOf(chart, 'GameServerSet')[0].spec.gameServerTemplate;
  expect(metadata).toStrictEqual({ annotations: annotations('tmp-game,tmp-sync') });
  expect(spec.containers[0].env).toStrictEqual([
    { name: 'HOME', value: '/tmp' },
    { name: 'ID', valueFrom: { fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" } } },
    { name: 'FILES_OF_POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
  ]);
  expect(spec.containers[0].volumeMounts).toStrictEqual([
    { name: 'maps', mountPath: '/a' },
    { name: 'secret-tls-v1', mountPath: '/b' },
    { name: 'config-rules', mountPath: '/c' },
    { name: 'claim-assets', mountPath: '/d' },
    { name: 'tmp-game', mountPath: '/tmp' },
    { name: 'data', mountPath: '/data' },
    { name: 'files', mountPath: '/etc/a b.cfg', readOnly: true, subPathExpr: '$(FILES_OF_POD)_etc_a_b.cfg' },
    { name: 'files', mountPath: '/etc/z.cfg', readOnly: true, subPath: '_etc_z.cfg' },
  ]);
  expect(spec.containers[1]).toStrictEqual(hardened('sync'));
  expect(spec.volumes).toStrictEqual([
    { name: 'maps', emptyDir: {} },
    { name: 'secret-tls-v1', secret: { secretName: 'tls.v1' } },
    { name: 'config-rules', configMap: { name: 'rules' } },
    { name: 'claim-assets', persistentVolumeClaim: { claimName: 'assets' } },
    { name: 'tmp-game', emptyDir: {} },
    { name: 'tmp-sync', emptyDir: {} },
    { name: 'files', configMap: { name: 'world-files' } },
  ]);
  expect(volumeClaimTemplates).toStrictEqual([
    {
      metadata: { name: 'data' },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    },
  ]);
});

test('moving or renaming a construct changes nothing, as long as its name stays', () => {
  const moved = newChart();
  new GameServerSet(new Construct(moved, 'europe'), 'Other', { name: 'arena', image: 'arena:1', spread: true });
  expect(moved.toJson()).toEqual(arena({ spread: true }).chart.toJson());
});

test('scaling, and editing or adding a file, leave the template alone', () => {
  const before = arena({ replicas: 1, files: { '/game.cfg': ['a'] } });
  const after = arena({ replicas: 2, files: { '/game.cfg': ['b', 'c'] } });
  expect(after.spec().gameServerTemplate).toEqual(before.spec().gameServerTemplate);
});
