import { App, Chart, Duration } from 'cdk8s';
import { ControllerImage, GamePlatform, type GamePlatformProps, ImagePullJob } from 'shardkit';
import { arena, newChart, objectsOf } from './charts';

const image = ControllerImage.fromRegistry('registry.example.com/shardkit:1');

function platform(daemon: GamePlatformProps['daemon'], app = new App()) {
  const chart = new Chart(app, `platform-${app.charts.length}`);
  new GamePlatform(chart, 'platform', { image, crds: false, daemon });
  return chart;
}

describe('the daemon', () => {
  test.each([
    [undefined, '/run/containerd', 'containerd.sock'],
    ['cri-o', '/run/crio', 'crio.sock'],
    ['rke2', '/run/k3s/containerd', 'containerd.sock'],
    ['/var/snap/x/cri.sock', '/var/snap/x', 'cri.sock'],
  ] as const)('with the socket %s mounts only %s, and is not privileged', (socket, path, file) => {
    const { volumes, containers, hostPID } = objectsOf(platform({ socket }), 'DaemonSet')[0].spec.template.spec;
    expect([volumes.map(({ hostPath }: any) => hostPath.path), hostPID]).toEqual([[path], undefined]);
    expect(containers[0].args).toContain(`--socket=/host${path}/${file}`);
    expect(containers[0].volumeMounts).toMatchObject([{ readOnly: true }]);
    expect(containers[0].securityContext).toEqual({
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    });
  });

  test.each([{ socket: 'docker' }, { socket: '/cri.sock' }, { socket: '/run/../cri.sock' }, { sokcet: 'k3s' }, 'no'])(
    'refuses %j',
    (daemon: any) => {
      expect(() => platform(daemon)).toThrow(/platform: daemon/);
    },
  );

  test('with daemon: false, there is no host path, privileged namespace or cluster-wide access to Secrets', () => {
    const chart = platform(false);
    expect(JSON.stringify(chart.toJson())).not.toMatch(/hostPath|"privileged"/);
    expect(JSON.stringify(objectsOf(chart, 'ClusterRole'))).not.toContain('"secrets"');
  });

  test('with daemon: false, players and service qualities are accepted, and an ImagePullJob is not', () => {
    const app = new App();
    platform(false, app);
    const chart = new Chart(app, 'games');
    arena({ players: { protocol: 'valve', port: 27015 }, serviceQualities: [{ name: 'q', command: ['x'] }] }, chart);
    expect(app.synthYaml()).toContain('shardkit-prober');
    new ImagePullJob(chart, 'pull', { image: 'x' });
    expect(() => app.synthYaml()).toThrow('games/pull: this ImagePullJob needs the node daemon');
    platform(true, app);
    expect(app.synthYaml()).toContain('DaemonSet');
  });
});

describe('a set', () => {
  const ports = [{ name: 'admin', port: 8080 }];

  test('accepts service qualities and a player query, which do not change its pod template', () => {
    const { spec, pod } = arena({
      ports,
      players: { http: 'admin', countField: 'online', period: Duration.seconds(2) },
      serviceQualities: [{ name: 'up', tcp: 'admin', actions: [{ on: 'failure', opsState: 'Maintaining' }] }],
    });
    expect(spec().shardkit.players).toEqual({
      httpGet: { port: 'admin', path: '/', scheme: 'HTTP' },
      countField: 'online',
      periodSeconds: 2,
    });
    expect(spec().serviceQualities).toEqual([
      {
        name: 'up',
        permanent: false,
        containerName: 'game',
        tcpSocket: { port: 'admin' },
        serviceQualityAction: [{ state: false, opsState: 'Maintaining' }],
      },
    ]);
    expect(pod()).toEqual(arena({ ports }).pod());
  });

  test.each([
    [{ players: { protocol: 'discord', port: 1 } }, 'players.protocol must be one of armagetron'],
    [{ players: { protocol: 'valve' } }, 'players.port is required with a protocol'],
    [{ players: { http: 'absent' } }, 'players.http container "game" has no port named "absent"'],
    [{ players: { command: ['x'], port: 1 } }, 'players.port is not a known prop'],
    [{ players: { command: ['x'] }, target: 'OpenKruiseGame', replicas: 1 }, "players needs shardkit's controllers"],
    [{ serviceQualities: [{ name: 'q' }] }, 'serviceQualities[0] needs exactly one of command, tcp, http'],
    [
      { serviceQualities: [{ name: 'q', tcp: 1, container: 'x' }] },
      'serviceQualities[0].container must be one of game',
    ],
    [
      { serviceQualities: [{ name: 'q', tcp: 1, actions: [{ on: true }] }] },
      'actions[0].on must be success or failure',
    ],
    [
      { serviceQualities: [{ name: 'q', tcp: 1, actions: [{ on: 'success', opsState: '{{.result}}' }] }] },
      'serviceQualities[0].actions[0].opsState is not a valid template',
    ],
  ])('refuses %j', (props: any, message) => expect(() => arena(props).spec()).toThrow(message));
});

describe('an ImagePullJob', () => {
  const pull = (props: any, chart = newChart()) => {
    new ImagePullJob(chart, 'Next', { image: 'arena:2', ...props });
    return objectsOf(chart, 'ImagePullJob')[0];
  };

  test('needs only an image, and gets a new name when the image changes', () => {
    expect(pull({}).spec).toEqual({ image: 'arena:2', completionPolicy: { type: 'Always' } });
    expect(pull({}).metadata).toEqual({ name: expect.stringMatching(/^next-[0-9a-f]+$/), namespace: 'play' });
    expect(pull({ parallelism: 2 }).metadata.name).toBe(pull({}).metadata.name);
    expect(pull({ image: 'arena:3' }).metadata.name).not.toBe(pull({}).metadata.name);
  });

  test("can select the nodes of a set's pods", () => {
    const { set, chart } = arena();
    expect(pull({ nodesOf: set, keepWarm: true }, chart).spec).toMatchObject({
      podSelector: { matchLabels: { 'game.kruise.io/owner-gss': 'arena' } },
      completionPolicy: { type: 'Never' },
    });
  });

  test.each([
    [{ image: 'Arena' }, 'games/Next: image "Arena" is not an image name'],
    [{ nodes: [] }, 'nodes is empty'],
    [{ nodes: ['a', 'a'] }, 'nodes[1] "a" is used twice'],
    [{ nodes: ['a'], nodesOf: { matchLabels: { a: 'b' } } }, 'nodesOf cannot be used with'],
    [{ parallelism: '50%' }, 'parallelism must be a number of nodes'],
    [{ retries: -1 }, 'retries must be 0 or more'],
    [{ deadline: Duration.minutes(1) }, 'deadline must allow one attempt of 600 s'],
    [{ keepWarm: true, deleteAfter: Duration.minutes(1) }, 'deleteAfter must be left out'],
  ])('refuses props %#', (props, message) => expect(() => pull(props)).toThrow(message));
});
