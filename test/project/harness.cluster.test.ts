// The other cluster tests believe what the harness tells them, so it is tested too.
import { isTrue } from '../../lib/api/kubernetes/conditions';
import { Claims, Nodes, Pods } from '../../lib/api/kubernetes/resources';
import {
  attempt,
  cluster,
  consistently,
  eventually,
  images,
  podManifest,
  simulate,
  teeworldsInfo,
  useScope,
} from '../support';
import { missingRights } from '../support/audit';
import { Scope } from '../support/scope';

const scope = useScope({ managers: [] });
const isReady = async (name: string) => isTrue((await scope.get(Pods, name)).status.conditions, 'Ready');
const containerOf = async (name: string) => (await scope.get(Pods, name)).status.containerStatuses[0];

test.concurrent('a real game server answers on a host port', async () => {
  const hostPort = scope.hostPorts.min;
  const ports = [{ containerPort: 8303, hostPort, protocol: 'UDP' }];
  await scope.apply(podManifest('arena', { real: true, image: images.teeworlds, container: { ports } }));
  expect(await eventually(() => teeworldsInfo(cluster.nodeIP, hostPort))).toMatchObject({ map: 'arena' });
});

test.concurrent('a real pod has DNS, and a volume that outlives it', async () => {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  await scope.apply({ apiVersion: 'v1', kind: Claims.kind, metadata: { name: 'world' }, spec });
  const runPod = async (name: string, script: string) => {
    const container = { command: ['sh', '-c', script], volumeMounts: [{ name: 'world', mountPath: '/world' }] };
    const volumes = [{ name: 'world', persistentVolumeClaim: { claimName: 'world' } }];
    await scope.apply(podManifest(name, { real: true, container, podSpec: { volumes, restartPolicy: 'OnFailure' } }));
    await eventually(async () => expect((await scope.get(Pods, name)).status.phase).toBe('Succeeded'));
  };
  await runPod('writer', 'nslookup -type=a kubernetes.default.svc.cluster.local >/world/saved');
  await runPod('reader', 'cat /world/saved');
  expect(await scope.kubectl(['logs', 'reader'])).toContain('10.96.0.1');
});

test.concurrent('the private registry serves only those who have its password', async () => {
  const { host, username, password } = cluster.privateRegistry;
  const login = [`--docker-server=${host}`, `--docker-username=${username}`, `--docker-password=${password}`];
  await scope.kubectl(['create', 'secret', 'docker-registry', 'login', ...login]);
  const pod = { real: true, image: `${host}/library/${images.busybox2}`, container: { imagePullPolicy: 'Always' } };
  await scope.apply(podManifest('stranger', pod));
  await scope.apply(podManifest('member', { ...pod, podSpec: { imagePullSecrets: [{ name: 'login' }] } }));
  await eventually(() => isReady('member'));
  await eventually(async () => expect((await containerOf('stranger')).state.waiting.reason).toMatch(/ImagePull/));
});

test.concurrent('a simulated pod follows its gates, its image and its annotations', async () => {
  await scope.apply(podManifest('steered', { podSpec: { readinessGates: [{ conditionType: 'Open' }] } }));
  const before = await eventually(() => containerOf('steered'));
  expect(await isReady('steered')).toBe(false);
  const open = { status: { conditions: [{ type: 'Open', status: 'True' }] } };
  await scope.patch(Pods, 'steered', open, { type: 'strategic', subresource: 'status' });
  await eventually(() => isReady('steered'));

  const update = { spec: { containers: [{ name: 'game', image: images.busybox2 }] } };
  await scope.patch(Pods, 'steered', update, { type: 'strategic' });
  await eventually(async () => expect(await containerOf('steered')).toMatchObject({ restartCount: 1, ready: true }));
  expect((await containerOf('steered')).imageID).not.toBe(before.imageID);

  await scope.steer(Pods, 'steered', simulate.unready);
  await eventually(async () => !(await isReady('steered')));
  await scope.steer(Pods, 'steered', simulate.terminating);
  await scope.delete(Pods, 'steered');
  await consistently(() => scope.get(Pods, 'steered'));
  await scope.steer(Pods, 'steered', simulate.terminating, false);
  await eventually(async () => !(await scope.find(Pods, 'steered')));
});

test.concurrent('the pods of a lost node turn unready', async () => {
  const [node] = await scope.addNodes(1);
  await scope.apply(podManifest('stranded', { pool: scope.pool }));
  await eventually(() => isReady('stranded'));
  await scope.steer(Nodes, node!, simulate.lost);
  await eventually(async () => !(await isReady('stranded')));
});

test.concurrent("a request beyond a manager's rights is noticed", async () => {
  const other = new Scope('overreach', { managers: [] });
  scope.atEnd(() => other.close());
  await other.open();
  const asManager = (...args: string[]) => attempt('kubectl', ['--kubeconfig', other.kubeconfigOf('game'), ...args]);
  expect(await asManager('get', 'pods')).toMatchObject({ code: 0 });
  expect(missingRights(other.requests())).toEqual([]);
  expect(await asManager('get', 'clusterroles')).toMatchObject({ code: 1 });
  await eventually(async () =>
    expect(await other.finish()).toEqual([expect.stringContaining('may not list clusterroles')]),
  );
});
