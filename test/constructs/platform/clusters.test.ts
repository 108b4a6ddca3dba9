import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-27';
import { ControllerImage, GamePlatform, GameServerSet, Hub, HubAgent, ServerTemplate } from 'shardkit';
import { platformOutline } from '../../support/synthesised';

const image = ControllerImage.fromRegistry('shardkit:1');
const platform = { image, crds: false };
const hub = { image, behindTlsProxy: true, clusters: [{ name: 'eu', tokenSecret: 'eu' }] };
const agent = { image, hubUrl: 'https://hub.example.com', tokenSecret: 'token', namespaces: ['games'] };
const newChart = () => new Chart(new App(), 'games', { namespace: 'games' });
const workloadsIn = (objects: any[]) => objects.filter(({ apiVersion }) => apiVersion === 'apps/v1');

test.each([
  [{ cluster: 'autopilot' }, 'cluster: must be'],
  [
    { cluster: 'gke-autopilot', daemon: true },
    "daemon: needs the host's network and paths, which GKE Autopilot refuses",
  ],
  [
    { cluster: 'gke-autopilot', network: { portRanges: { hostPort: { min: 7000, max: 7999 } } } },
    'at least 1000 above min',
  ],
  [{ podDefaults: { labels: { team: 'a b' } } }, 'podDefaults.labels.team'],
  [{ podDefaults: { labels: { 'shardkit.dev/protected': 'true' } } }, 'is read by the controllers'],
  [
    { podDefaults: { registryMirrors: { dockerhub: 'mirror.example.com' } } },
    'must be keyed by the host of a registry',
  ],
  [
    { podDefaults: { registryMirrors: { 'docker.io': 'https://mirror.example.com' } } },
    'must be a host and an optional path',
  ],
  [{ podDefaults: { registryMirrors: { 'docker.io': 'mirror.example.com/' } } }, 'must be a host and an optional path'],
  [{ podDefaults: { resources: { cpu: { request: '2', limit: '1' } } } }, 'is above its limit'],
])('%j is refused', (props, message) => expect(() => platformOutline(props)).toThrow(message));

test("a hub and an agent follow their app's platform", () => {
  const chart = newChart();
  const podDefaults = { labels: { team: 'games' }, registryMirrors: { 'index.docker.io': 'mirror.example.com' } };
  new GamePlatform(chart, 'platform', { ...platform, cluster: 'openshift', daemon: false, podDefaults });
  new Hub(chart, 'hub', hub);
  new HubAgent(chart, 'agent', agent);
  const pods = workloadsIn(chart.toJson()).map(({ metadata, spec: { template } }) => [
    metadata.labels.team,
    template.metadata.labels.team,
    template.spec.securityContext.runAsUser,
    template.spec.containers[0].image,
  ]);
  expect(pods).toEqual(Array(5).fill(['games', 'games', undefined, 'mirror.example.com/library/shardkit:1']));
});

test('a platform that comes after a hub which should follow it is refused', () => {
  const chart = newChart();
  new Hub(chart, 'hub', hub);
  expect(() => new GamePlatform(chart, 'platform', { ...platform, cluster: 'openshift' })).toThrow(
    'games/hub takes its cluster from the platform, but was made before it',
  );
});

test("a socket in /var/run is mounted away from the service account's token", () => {
  const daemon = { socket: '/var/run/cri-dockerd.sock', credentialProviders: { configFile: '/a/b', binDir: '/a/c' } };
  const { spec } = platformOutline({ cluster: 'aks', daemon }).find(({ kind }) => kind === 'DaemonSet');
  const [{ volumeMounts, args }] = spec.template.spec.containers;
  expect(args).toContain('--socket=/host/var/run/cri-dockerd.sock');
  expect(volumeMounts.map(({ mountPath }: any) => mountPath)).toEqual(
    expect.arrayContaining(['/host/var/run', '/etc/kubernetes/azure.json']),
  );
});

describe('the prober is let in', () => {
  const command = { players: { command: ['count'] } };
  const query = { players: { protocol: 'valve', port: 27015 } };
  const peer = (set: GameServerSet) => set.connections.allowFrom(kplus.Pods.all(set, 'all'));

  test.each([
    { rule: 'for a command', daemon: false, props: command, wanted: ['arena-probe-commands'] },
    {
      rule: 'for a query of isolated pods',
      daemon: false,
      props: { ...query, isolate: true },
      wanted: ['arena-from-prober'],
    },
    {
      rule: 'for a query of pods that admit one peer',
      daemon: false,
      props: query,
      then: peer,
      wanted: ['arena-from-prober'],
    },
    { rule: 'by nothing where all pods may connect', daemon: false, props: query, wanted: [] },
    { rule: 'by nothing beside a daemon', daemon: true, props: { ...command, isolate: true }, wanted: [] },
    { rule: 'by nothing when the set says no', daemon: false, props: { ...command, allowProber: false }, wanted: [] },
  ])('$rule', ({ daemon, props, then, wanted }) => {
    const app = new App();
    new GamePlatform(new Chart(app, 'platform'), 'platform', { ...platform, daemon });
    const chart = new Chart(app, 'games');
    const set = new GameServerSet(chart, 'arena', { image: 'game:1', ...props });
    then?.(set);
    const names = chart.toJson().map(({ metadata }) => metadata.name);
    expect(names.filter((name) => /^arena-.*probe/.test(name))).toEqual(wanted);
  });

  test('for the servers of a template', () => {
    const chart = newChart();
    new GamePlatform(chart, 'platform', { ...platform, daemon: false });
    new ServerTemplate(chart, 'survival', {
      image: 'game:1',
      ports: [{ port: 1 }],
      storage: { size: '1Gi', path: '/data' },
      ...command,
    });
    expect(chart.toJson().map(({ metadata }) => metadata.name)).toContain('template-survival-probe-commands');
  });
});
