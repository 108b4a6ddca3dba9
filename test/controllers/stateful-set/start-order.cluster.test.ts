// These tests run real containers, since it is the kubelet that holds a container back.
import { GameServerSets } from '../../../lib/api/game-server-set';
import { ConfigMaps, Pods } from '../../../lib/api/kubernetes/resources';
import { StatefulSets } from '../../../lib/api/stateful-set';
import {
  cluster,
  consistently,
  eventually,
  expectKstatus,
  gameServerSetManifest,
  images,
  kubectl,
  run,
  statefulSetManifest,
  useScope,
} from '../../support';
import { shardkit } from '../../support/shardkit';

const scope = useScope();
const cli = (...args: string[]) => shardkit([...args, '-n', scope.namespace]);

const ORDERED = { 'apps.kruise.io/container-launch-priority': 'Ordered' };
const priority = (value: number) => ({ name: 'KRUISE_CONTAINER_PRIORITY', value: String(value) });

/** It is ready while it has the file /dev/up, and exits once it has /dev/end. A restart removes both. */
const container = (name: string, env: object[] = [], image: string = images.busybox1): any => ({
  name,
  image,
  env,
  command: ['sh', '-c', 'trap exit TERM; until [ -e /dev/end ]; do sleep 0.2; done'],
  readinessProbe: { exec: { command: ['test', '-e', '/dev/up'] }, periodSeconds: 1, failureThreshold: 1 },
  securityContext: { readOnlyRootFilesystem: true },
});
const gameBehindProxy = (image?: string) => [container('game', [], image), container('proxy', [priority(1)], image)];
const inPlace = { updateStrategy: { rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible' } } };
const setOf = (name: string, containers: any[], more = {}) =>
  gameServerSetManifest(name, { real: true, replicas: 1, podSpec: { containers }, spec: inPlace, ...more });

const statusOf = async (pod: string, name: string) =>
  (await scope.get(Pods, pod)).status.containerStatuses.find((one: any) => one.name === name);
const runs = (pod: string, name: string, restartCount = 0) =>
  eventually(async () => expect(await statusOf(pod, name)).toMatchObject({ restartCount, state: { running: {} } }));
const exec = (pod: string, name: string, ...command: string[]) =>
  kubectl(['-n', scope.namespace, 'exec', pod, '-c', name, '--', ...command]);
async function makeReady(pod: string, name: string, restartCount = 0) {
  await runs(pod, name, restartCount);
  await exec(pod, name, 'touch', '/dev/up');
  await eventually(async () => (await statusOf(pod, name)).ready);
}
const staysUnstarted = (pod: string, name: string) =>
  consistently(async () => expect((await statusOf(pod, name)).containerID).toBeUndefined());
const why = (pod: string, text: string) =>
  eventually(async () => expect((await cli('why', pod)).stdout).toContain(text));
const isReady = (set: string) => eventually(async () => expectKstatus(await scope.get(GameServerSets, set), 'ready'));

test('a game waits for its proxy, even across a manager restart, and later restarts without waiting', async () => {
  await scope.apply(setOf('arena', gameBehindProxy()));
  await runs('arena-0', 'proxy');
  await staysUnstarted('arena-0', 'game');
  await why('arena-0', 'Container game waits for container proxy to be ready');
  expectKstatus(await scope.get(GameServerSets, 'arena'), 'reconciling');

  await scope.workload.stop();
  await makeReady('arena-0', 'proxy');
  await scope.workload.start();
  await makeReady('arena-0', 'game');
  await isReady('arena');

  await exec('arena-0', 'proxy', 'rm', '/dev/up');
  await eventually(async () => !(await statusOf('arena-0', 'proxy')).ready);
  await exec('arena-0', 'game', 'touch', '/dev/end').catch(() => undefined);
  await runs('arena-0', 'game', 1);
});

test.concurrent('the annotation starts the containers of a StatefulSet one after another', async () => {
  const containers = ['a', 'b', 'c'].map((name) => container(name));
  const options = { real: true, replicas: 1, podSpec: { containers }, podAnnotations: ORDERED };
  await scope.apply(statefulSetManifest('chain', options));
  await runs('chain-0', 'a');
  await staysUnstarted('chain-0', 'b');
  await makeReady('chain-0', 'a');
  await runs('chain-0', 'b');
  await staysUnstarted('chain-0', 'c');
  await makeReady('chain-0', 'b');
  await makeReady('chain-0', 'c');
  await eventually(async () => expectKstatus(await scope.get(StatefulSets, 'chain'), 'ready'));
});

test.concurrent('an update in place leaves the game running until the new proxy is ready', async () => {
  await scope.apply(setOf('rolled', gameBehindProxy()));
  await makeReady('rolled-0', 'proxy');
  await makeReady('rolled-0', 'game');
  await isReady('rolled');
  const { uid } = (await scope.get(Pods, 'rolled-0')).metadata;

  await scope.apply(setOf('rolled', gameBehindProxy(images.busybox2)));
  await runs('rolled-0', 'proxy', 1);
  await consistently(async () =>
    expect((await scope.get(Pods, 'rolled-0')).spec.containers[0].image).toBe(images.busybox1),
  );
  await why('rolled-0', 'Container game waits for container proxy to be ready');
  await makeReady('rolled-0', 'proxy', 1);
  await makeReady('rolled-0', 'game', 1);
  await isReady('rolled');
  expect((await scope.get(Pods, 'rolled-0')).metadata.uid).toBe(uid);
});

test.concurrent('removing the annotation frees a container that waits', async () => {
  const containers = [container('game'), container('proxy')];
  await scope.apply(setOf('freed', containers, { podAnnotations: ORDERED }));
  await runs('freed-0', 'game');
  await staysUnstarted('freed-0', 'proxy');
  await scope.patch(GameServerSets, 'freed', { spec: { gameServerTemplate: { metadata: { annotations: null } } } });
  await runs('freed-0', 'proxy');
});

test.concurrent('the end of a match still replaces the pod, and the next one starts in order', async () => {
  await scope.apply(setOf('match', gameBehindProxy()));
  await makeReady('match-0', 'proxy');
  await makeReady('match-0', 'game');
  await isReady('match');
  await cli('allocate', 'match');
  const { uid } = await eventually(async () => {
    const { metadata } = await scope.get(Pods, 'match-0');
    return !!metadata.annotations['shardkit.dev/match'] && metadata;
  });
  await exec('match-0', 'game', 'touch', '/dev/end').catch(() => undefined);
  await eventually(async () => (await scope.get(Pods, 'match-0')).metadata.uid !== uid);
  await runs('match-0', 'proxy');
  await staysUnstarted('match-0', 'game');
});

test.concurrent('an image with one program and no shell waits and starts, as a user other than root', async () => {
  const publish = `cd "$(mktemp -d -p "$CLUSTER_DIR")"
    crane export "$REGISTRY/library/busybox:1" - | tar -xO --wildcards '*bin/busybox' > sleep
    chmod 755 sleep && tar -cf layer.tar sleep
    crane append --oci-empty-base -f layer.tar -t "$1"
    crane mutate --set-platform "linux/$(dpkg --print-architecture)" "$1"`;
  const image = `${cluster.registry}/distroless:1`;
  await run('bash', ['-ec', publish, 'publish', image]);
  const securityContext = { runAsUser: 1000, readOnlyRootFilesystem: true };
  const game = { name: 'game', image, command: ['/sleep', 'infinity'], securityContext };
  await scope.apply(setOf('bare', [game, container('proxy', [priority(1)])]));
  await runs('bare-0', 'proxy');
  await staysUnstarted('bare-0', 'game');
  await makeReady('bare-0', 'proxy');
  await isReady('bare');
});

// The test mocks OpenKruise as its manual describes it: a variable from a ConfigMap that gains a key for each priority.
test.concurrent("a pod that also has OpenKruise's barrier starts, and is not reported as stalled", async () => {
  const barrier = (key: string) => ({
    name: 'KRUISE_CONTAINER_BARRIER',
    valueFrom: { configMapKeyRef: { name: 'both-0-barrier', key } },
  });
  const lift = (data: object) =>
    scope.apply({ apiVersion: 'v1', kind: ConfigMaps.kind, metadata: { name: 'both-0-barrier' }, data });
  await lift({ p_1: 'true' });
  await scope.apply(
    setOf('both', [container('game', [barrier('p_0')]), container('proxy', [priority(1), barrier('p_1')])]),
  );
  await makeReady('both-0', 'proxy');
  await why('both-0', 'Container game waits for OpenKruise');
  expectKstatus(await scope.get(GameServerSets, 'both'), 'reconciling');
  await lift({ p_1: 'true', p_0: 'true' });
  await makeReady('both-0', 'game');
  await isReady('both');
});
