import { App, Chart } from 'cdk8s';
import { createServer, type Socket } from 'node:net';
import { ImagePullJobs } from '../../lib/api/image-pull/image-pull-job';
import { NodeImages } from '../../lib/api/image-pull/node-image';
import { Revisions, Secrets } from '../../lib/api/kubernetes/resources';
import { STANDALONE } from '../../lib/api/platform/install-mode';
import { StatefulSets } from '../../lib/api/stateful-set';
import { ImagePullJob } from '../../lib/constructs/image-pull-job';
import { synth } from '../../lib/testing';
import { api, cluster, eventually, expectKstatus, run, statefulSetManifest, usePlatform } from '../support';
import { kruise, podTools } from '../support/daemon';

const scope = usePlatform();
const { events } = podTools(scope);
const here = () => ({ names: [cluster.nodeName] });
const onNode = async () => (await run('ctr', ['-n', 'k8s.io', 'images', 'ls', '-q'])).split('\n');
const listed = async () => Object.keys((await api.get(NodeImages, { name: cluster.nodeName })).spec.images ?? {});

/** Publishes an image that the node has never seen. */
async function fresh(name: string, registry = cluster.registry) {
  const repository = `${registry}/${scope.namespace}/${name}`;
  const env = { DOCKER_CONFIG: scope.dir };
  const from = `${cluster.registry}/library/busybox:1`;
  await run('crane', ['mutate', '--env', `NAME=${repository}`, '-t', `${repository}:1`, from], { env });
  return {
    repository,
    image: `${repository}:1`,
    digest: (await run('crane', ['digest', `${repository}:1`], { env })).trim(),
  };
}

const job = (name: string, spec: object) =>
  scope.apply(kruise('ImagePullJob', name, { selector: here(), pullPolicy: { backoffLimit: 0 }, ...spec }));

const ended = (name: string) =>
  eventually(async () => {
    const found = await scope.get(ImagePullJobs, name);
    expect(found.status?.completionTime).toBeDefined();
    return found;
  });

test.concurrent('pulls by tag and by digest, and removes a finished job from the NodeImage', async () => {
  const [tagged, pinned] = await Promise.all([fresh('tagged'), fresh('pinned')]);
  const app = new App();
  const { name } = new ImagePullJob(new Chart(app, 'chart'), 'tagged', { image: tagged.image, nodes: here().names });
  await scope.apply(synth(app)[0]);
  const byDigest = `${pinned.repository}@${pinned.digest}`;
  await job('pinned', { image: byDigest, completionPolicy: { ttlSecondsAfterFinished: 0 } });

  const done = await ended(name);
  expect(done.status).toMatchObject({ desired: 1, active: 0, succeeded: 1, failed: 0, message: 'job has completed' });
  expectKstatus(done, 'ready');
  const node = await api.get(NodeImages, { name: cluster.nodeName });
  expect(node.metadata.labels['kubernetes.io/hostname']).toBe(cluster.nodeName);
  expect(node.status.imageStatuses[tagged.repository].tags).toMatchObject([
    { tag: '1', phase: 'Succeeded', progress: 100, imageID: expect.stringContaining(`${tagged.repository}@sha256:`) },
  ]);

  await scope.patch(ImagePullJobs, name, { spec: { parallelism: 2 } });
  await eventually(async () => expectKstatus(await scope.get(ImagePullJobs, name), 'ready'));

  await scope.delete(ImagePullJobs, name);
  await eventually(async () => expect(await scope.find(ImagePullJobs, 'pinned')).toBeUndefined());
  await eventually(async () => expect((await listed()).filter((key) => /tagged|pinned/.test(key))).toEqual([]));
  expect(await onNode()).toEqual(expect.arrayContaining([tagged.image, byDigest]));
});

test.concurrent(
  "pulls with a job's own Secret, uses it for no other job, and deletes the copy afterwards",
  async () => {
    const { host, username, password } = cluster.privateRegistry;
    await run('crane', ['auth', 'login', host, '-u', username, '-p', password], { env: { DOCKER_CONFIG: scope.dir } });
    const { repository, image } = await fresh('private', host);
    await run('crane', ['tag', image, '2'], { env: { DOCKER_CONFIG: scope.dir } });
    for (const [name, secret] of Object.entries({ wrong: 'nonsense', right: password })) {
      const login = [`--docker-server=${host}`, `--docker-username=${username}`, `--docker-password=${secret}`];
      await scope.kubectl(['create', 'secret', 'docker-registry', name, ...login]);
    }
    const copies = async () =>
      (await api.list(Secrets, { namespace: STANDALONE.pullSecretNamespace }))
        .map(({ metadata }) => metadata.name)
        .sort();

    await job('owner', { image, pullSecrets: ['wrong', 'right'], completionPolicy: { type: 'Never' } });
    await eventually(async () => expectKstatus(await scope.get(ImagePullJobs, 'owner'), 'ready'));
    expect(await copies()).toEqual([expect.stringMatching(/^right-\w{6}$/), expect.stringMatching(/^wrong-\w{6}$/)]);

    await job('stranger', { image: `${repository}:2`, pullSecrets: ['absent'] });
    const refused = await ended('stranger');
    expect(refused.status).toMatchObject({ failed: 1, failedNodes: [cluster.nodeName] });
    expect(refused.status.message).toContain('pull secret "absent" was not found');
    expect(expectKstatus(refused, 'stalled').message).toMatch(/authoriz|credentials/);
    await eventually(async () =>
      expect((await events('stranger')).join()).toMatch(/(?=.*PullSecretMissing)(?=.*PullImageFailed)/s),
    );
    expect((await onNode()).filter((name) => name.startsWith(`${repository}:`))).toEqual([image]);

    const rotated = { '.dockerconfigjson': Buffer.from('{"auths":{}}').toString('base64') };
    await scope.patch(Secrets, 'wrong', { data: rotated });
    await job('sharer', { image, pullSecrets: ['wrong', 'right'], completionPolicy: { type: 'Never' } });
    await eventually(async () => {
      const name = (await copies())[1];
      expect((await api.get(Secrets, { namespace: STANDALONE.pullSecretNamespace, name })).data).toEqual(rotated);
    });

    for (const name of ['owner', 'sharer']) await scope.delete(ImagePullJobs, name);
    await eventually(async () => expect(await copies()).toEqual([]));
  },
);

test.concurrent('gives up on a registry that never answers', async () => {
  const sockets: Socket[] = [];
  const silent = createServer((socket) => void sockets.push(socket.on('error', () => {})));
  await new Promise<void>((resolve) => silent.listen(0, '127.0.0.1', resolve));
  try {
    const image = `127.0.0.1:${(silent.address() as any).port}/silent:1`;
    await job('silent', { image, pullPolicy: { timeoutSeconds: 2, backoffLimit: 1 } });
    expect(expectKstatus(await ended('silent'), 'stalled').message).toMatch(/timed out after 2 s|deadline exceeded/);
    expect(sockets.length).toBeGreaterThanOrEqual(2);
  } finally {
    for (const socket of sockets) socket.destroy();
    silent.close();
  }
});

test.concurrent('fails a pull that the daemon has not acknowledged for a long time', async () => {
  const [name] = await scope.addNodes(1);
  const images = {
    forgotten: {
      tags: [{ tag: '1', createdAt: '2020-01-01T00:00:00Z', pullPolicy: { ttlSecondsAfterFinished: 600 } }],
    },
  };
  await eventually(() => api.patch(NodeImages, { name }, { spec: { images } }));
  await eventually(async () =>
    expect((await api.get(NodeImages, { name })).status.imageStatuses.forgotten.tags).toMatchObject([
      { phase: 'Failed', message: expect.stringContaining('has not responded') },
    ]),
  );
});

test.concurrent('assigns a job to no more nodes than its parallelism, and fails the rest at its deadline', async () => {
  // Simulated nodes seem to run a daemon, but never pull.
  const names = await scope.addNodes(3);
  const lists = () => Promise.all(names.map((name) => api.get(NodeImages, { name })));
  await eventually(lists);
  const limits = { pullPolicy: { timeoutSeconds: 1 }, completionPolicy: { activeDeadlineSeconds: 4 } };
  await job('slow', { image: 'slow:1', selector: { names }, parallelism: 2, ...limits });

  const { status } = await ended('slow');
  expect(status).toMatchObject({ desired: 3, active: 0, failed: 3, message: 'job exceeds activeDeadlineSeconds' });
  expect((await lists()).filter(({ spec }) => spec.images?.slow)).toHaveLength(2);
});

test.concurrent('an in-place update pulls its image before any pod needs it', async () => {
  const { image } = await fresh('ahead');
  const podSpec = { readinessGates: [{ conditionType: 'InPlaceUpdateReady' }] };
  const rollingUpdate = { podUpdatePolicy: 'InPlaceIfPossible', paused: true, maxUnavailable: 3 };
  const spec = { podManagementPolicy: 'Parallel', updateStrategy: { rollingUpdate } };
  await scope.apply(statefulSetManifest('ahead', { real: true, replicas: 4, podSpec, spec }));
  await eventually(async () => expect((await scope.get(StatefulSets, 'ahead')).status?.readyReplicas).toBe(4));
  const preDownloadLabels = async () =>
    (await scope.list(Revisions)).flatMap(({ metadata }) =>
      Object.keys(metadata.labels).filter((key) => /predownload/.test(key)),
    );

  await scope.patch(StatefulSets, 'ahead', { spec: { template: { spec: { containers: [{ name: 'game', image }] } } } });
  await eventually(async () => expect(await onNode()).toContain(image));
  const { status } = await scope.get(StatefulSets, 'ahead');
  expect(status.updatedReplicas).toBe(0);
  expect((await ended(`${status.updateRevision}-game`)).status.succeeded).toBe(1);
  expect(await preDownloadLabels()).toEqual(['apps.kruise.io/pre-predownload-created']);

  await scope.patch(StatefulSets, 'ahead', { spec: { updateStrategy: { rollingUpdate: { paused: false } } } });
  await eventually(async () =>
    expect([await scope.list(ImagePullJobs, 'app=ahead'), await preDownloadLabels()]).toEqual([[], []]),
  );
});
