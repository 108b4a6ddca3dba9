import { Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-27';
import { AdvancedStatefulSet, Network } from 'shardkit';
import { platformObjects } from '../support/platform-objects';
import { arena, newChart } from './charts';

test('agonesSdk alone leaves the pod template as it is, and protects matches with no time limit', () => {
  const { spec, pod } = arena({ agonesSdk: true });
  expect(spec().shardkit).toEqual({ agonesSdk: {}, protection: {}, defaultPullPolicy: 'ByTag' });
  expect(pod()).toEqual(arena().pod());
  expect(arena({ agonesSdk: false }).spec()).toEqual(arena().spec());
});

test('the health check takes durations, or false', () => {
  const healthOf = (health) => arena({ agonesSdk: { health } }).spec().shardkit.agonesSdk.health;
  expect(healthOf({ period: Duration.seconds(2), startup: Duration.minutes(10) })).toEqual({
    periodSeconds: 2,
    startupSeconds: 600,
  });
  expect(healthOf(false)).toEqual({ disabled: true });
});

test.each<any>([
  [{ agonesSdk: 'yes' }, 'agonesSdk must be true'],
  [{ agonesSdk: { grpcport: 9000 } }, 'agonesSdk.grpcport'],
  [{ agonesSdk: { health: { period: 5 } } }, 'agonesSdk.health.period must be a Duration'],
  [{ agonesSdk: { health: { period: Duration.seconds(0) } } }, 'agonesSdk.health.period must be'],
  [{ agonesSdk: true, ports: [{ port: 9358 }] }, 'agonesSdk.httpPort is 9358, which container game uses'],
  [{ agonesSdk: true, hostNetwork: true }, 'agonesSdk cannot go with hostNetwork'],
  [{ agonesSdk: true, target: 'OpenKruiseGame' }, "agonesSdk needs shardkit's controllers"],
  [{ counters: { rooms: { count: 3, capacity: 2 } } }, 'counters.rooms holds 3, which is more than its capacity, 2'],
  [{ lists: { 'a b': {} } }, 'must be named by'],
  [{ lists: { maps: { capacity: 1001 } } }, 'lists.maps.capacity must be'],
  [{ seats: { counter: 'rooms' } }, 'seats.counter is not among counters'],
  [{ autoscaling: { max: 5 } }, 'autoscaling.idle is required, unless freeSeats is given'],
  [{ autoscaling: { freeSeats: 5, max: 5 } }, 'autoscaling.freeSeats needs seats'],
  [
    { updateStrategy: { maxSurge: 1 }, storage: { size: '1Gi', path: '/data' } },
    'updateStrategy.maxSurge cannot go with storage',
  ],
  [{ updateStrategy: { partition: '120%' } }, 'updateStrategy.partition must be'],
  [
    { updateStrategy: { partition: '20%' }, replicas: 2, target: 'OpenKruiseGame' },
    "as a percentage needs shardkit's controllers",
  ],
])('refuses %j', (props, error) => expect(() => arena(props).spec()).toThrow(error));

test.each<any>([[{ maxSurge: 1 }], [{ partition: '20%' }]])('an AdvancedStatefulSet refuses %j', (updateStrategy) => {
  expect(() => new AdvancedStatefulSet(newChart(), 'db', { image: 'db:1', updateStrategy })).toThrow(
    `updateStrategy.${Object.keys(updateStrategy)[0]} `,
  );
});

test('a native sidecar can have a host port', () => {
  const { spec } = arena({
    podOverrides: { initContainers: [{ name: 'login', image: 'login:1', restartPolicy: 'Always' }] },
    network: Network.hostPort({ ports: [{ container: 'login', port: 9000 }] }),
  });
  expect(spec().network.networkConf).toEqual([{ name: 'ContainerPorts', value: 'login:9000' }]);
});

test("the sidecar's way to the game manager is opened only once egress is restricted", () => {
  const { chart, set, all } = arena({ agonesSdk: true });
  const hasPolicy = () => all('NetworkPolicy').some(({ metadata }) => metadata.name === 'arena-to-game-manager');
  const peer = kplus.NetworkPolicyIpBlock.anyIpv4(chart, 'anywhere');
  set.connections.allowFrom(peer);
  expect(hasPolicy()).toBe(false);
  set.connections.allowTo(peer);
  expect(hasPolicy()).toBe(true);
});

test.each([
  [{}, []],
  [{ sdkImage: 'mirror.example.com/node:22' }, ['--sdk-image=mirror.example.com/node:22']],
  [{ imagePullSecrets: ['registry'] }, ['--sdk-image=docker.io/library/node:24-slim']],
])("with %j the sidecars' image flag is %j", (props, flags) => {
  const deployments = platformObjects({ ...props, crds: false }).filter(({ kind }) => kind === 'Deployment');
  const args = deployments.flatMap(({ spec }) => spec.template.spec.containers[0].args);
  expect(args.filter((arg) => arg.startsWith('--sdk-image'))).toEqual(flags);
});
