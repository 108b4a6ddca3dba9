import { App, Chart, Duration } from 'cdk8s';
import { GameServerSet } from 'shardkit';
import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { Claims, DisruptionBudgets, Pods, Services } from '../../../lib/api/kubernetes/resources';
import { PodProbeMarkers } from '../../../lib/api/probes/pod-probe-marker';
import { StatefulSets } from '../../../lib/api/stateful-set';
import { consistently, eventually, gameServerSetManifest, images, needsHarness, useScope } from '../../support';
import { clientOf, matchmakerOf } from '../../support/allocation';
import { claimSpec } from '../../support/claims';
import { gameSets } from '../../support/game-sets';
import { networkBlock } from '../../support/network-block';
import { webServers } from '../../support/web-server';

const scope = useScope();
const { ids, make, tell, settled } = gameSets(scope);
const { occupy } = webServers(scope);
let token: string;
beforeAll(async () => {
  token = await matchmakerOf(scope);
});

const POLICIES = ['Background', 'Foreground'];
const uidOf = async (kind, name: string) => (await scope.get(kind, name)).metadata.uid;
const leftOf = async (set: string) => {
  const names = await scope.kubectl([
    'get',
    'gss,asts,gs,pods,services,endpointslices,pdb,podprobemarkers',
    '-o',
    'name',
  ]);
  return names.split('\n').filter((name) => name.includes(`/${set}`));
};
const isGone = (set: string) => eventually(async () => expect(await leftOf(set)).toEqual([]));
const protects = (maxWaitSeconds = 3600) => ({ shardkit: { protection: { maxWaitSeconds } } });

test.concurrent.each(POLICIES)(
  'a set deleted in the %s stops its idle servers at once, and keeps the objects that a match needs',
  async (propagationPolicy) => {
    const set = `match-${propagationPolicy.toLowerCase()}`;
    await make(set, {
      real: true,
      replicas: 2,
      container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
      template: { reclaimPolicy: 'Delete', volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec() }] },
      spec: {
        network: networkBlock('Kubernetes-NodePort', { PortProtocols: '7777/UDP', Fixed: 'true' }),
        serviceQualities: [{ name: 'alive', permanent: false, exec: { command: ['true'] } }],
        persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete', whenDeleted: 'Retain' },
        ...protects(),
      },
    });
    const client = await clientOf(scope, token);
    const match = await client.allocate({ set, waitSeconds: 30 });
    const needed = () =>
      Promise.all([
        uidOf(Pods, match.name),
        uidOf(Services, match.name),
        uidOf(PodProbeMarkers, set),
        uidOf(DisruptionBudgets, `${set}-protected`),
      ]);
    const before = await needed();

    await scope.delete(GameServerSets, set, { propagationPolicy });
    await eventually(async () => {
      expect(await scope.names(Pods, `game.kruise.io/owner-gss=${set}`)).toEqual([match.name]);
      const { status } = await scope.get(GameServerSets, set);
      expect([status.conditions[0].reason, status.shardkit.waitingFor]).toMatchObject([
        'Deleting',
        [{ name: match.name }],
      ]);
    });
    await expect(scope.evict(match.name)).rejects.toMatchObject({ code: 429 });
    await consistently(async () => expect(await needed()).toEqual(before));

    await client.release(match);
    await isGone(set);
    expect((await scope.names(Claims)).filter((name) => name.includes(set))).toHaveLength(2);
  },
);

test.concurrent.each(POLICIES)(
  'a plain set deleted in the %s right after its first allocation waits until that server is killed',
  async (propagationPolicy) => {
    const set = `plain-${propagationPolicy.toLowerCase()}`;
    await make(set, { real: true, replicas: 2 });
    const { name } = await (await clientOf(scope, token)).allocate({ set });
    await scope.delete(GameServerSets, set, { propagationPolicy });
    await eventually(async () => {
      expect([await ids(set), (await scope.get(GameServers, name)).status.shardkit.drain.reason]).toEqual([
        [0],
        'Stop',
      ]);
    });
    await tell(name, { opsState: 'Kill' });
    await isGone(set);
  },
);

test.concurrent('an occupied server keeps its DNS name when its set is pruned with the headless Service', async () => {
  needsHarness('the test images');
  const app = new App();
  new GameServerSet(new Chart(app, 'games', { namespace: scope.namespace }), 'named', {
    image: images.busybox1,
    replicas: 2,
    args: ['sleep', 'infinity'],
    terminationGracePeriod: Duration.seconds(1),
  });
  const input = app.synthYaml();
  await scope.kubectl(['apply', '-f', '-'], { input });
  await settled('named');
  for (const pod of ['named-0', 'named-1']) await occupy(pod);
  const lookUp = (host: string) =>
    scope.kubectl(['exec', 'named-0', '--', 'nslookup', '-type=a', `${host}.${scope.namespace}.svc.cluster.local.`]);
  const [first, second] = await Promise.all(
    ['named-0', 'named-1'].map(async (pod) => `Address: ${(await scope.get(Pods, pod)).status.podIP}\n`),
  );
  await eventually(async () => expect(await lookUp('named-0.named')).toContain(first));

  await scope.kubectl(['delete', '-f', '-', '--wait=false', '--cascade=foreground'], { input });
  await eventually(async () => (await scope.get(Services, 'named')).metadata.finalizers.length === 1);
  // The manager writes a headless Service's endpoints only once it is deleted.
  await eventually(async () => expect(await lookUp('named-0.named')).toContain(first));
  await consistently(async () => expect(await lookUp('named-0.named')).toContain(first));
  await tell('named-1', { opsState: 'None' });
  await eventually(async () => expect(await lookUp('named')).not.toContain(second));
  expect(await lookUp('named-0.named')).toContain(first);
  await tell('named-0', { opsState: 'None' });
  await isGone('named');
});

test.concurrent('a deletion waits no longer than the deadline, and does not wait for a preDelete hook', async () => {
  const lifecycle = { preDelete: { labelsHandler: { busy: 'true' } } };
  await make('late', { replicas: 2, podLabels: { busy: 'true' }, spec: { ...protects(2), lifecycle } });
  await tell('late-0', { opsState: 'Allocated' });
  await scope.delete(GameServerSets, 'late');
  await isGone('late');
});

test.concurrent('removing the finalizer of a deleted set deletes all its servers', async () => {
  await make('forced', { replicas: 1, spec: protects() });
  await tell('forced-0', { opsState: 'Allocated' });
  await scope.delete(GameServerSets, 'forced');
  await scope.patch(GameServerSets, 'forced', { metadata: { finalizers: null } });
  await isGone('forced');
});

// Not concurrent, since it stops a manager. The restarted manager sees only what the garbage collector has left.
test('an orphaning deletion and a foreground deletion are told apart even if they happen while the manager is down', async () => {
  const options = { replicas: 2, spec: protects() };
  await Promise.all(['orphaned', 'collected'].map((set) => make(set, options)));
  await tell('collected-1', { opsState: 'Allocated' });
  const pod = await uidOf(Pods, 'orphaned-0');
  await scope.crashAndRestart('game', async () => {
    for (const [set, propagationPolicy] of Object.entries({ orphaned: 'Orphan', collected: 'Foreground' })) {
      await scope.delete(GameServerSets, set, { propagationPolicy });
      await eventually(async () => expect((await scope.get(GameServerSets, set)).metadata.finalizers).toHaveLength(1));
    }
  });
  await eventually(async () => {
    expect([await scope.find(GameServerSets, 'orphaned'), await ids('collected')]).toEqual([undefined, [1]]);
  });
  expect((await scope.get(StatefulSets, 'orphaned')).metadata.ownerReferences).toBeUndefined();
  await scope.apply(gameServerSetManifest('orphaned', options));
  await settled('orphaned');
  expect(await uidOf(Pods, 'orphaned-0')).toBe(pod);
});
