// Real containers, with the platform's inline code, in a namespace that has had no set-up.
import { synth } from 'shardkit/testing';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { GameServers } from '../../../lib/api/game-server';
import { Namespaces, Pods } from '../../../lib/api/kubernetes/resources';
import { api, cluster, eventually, kubectl, platformReady, udpExchange, usePlatform } from '../../support';
import { publishSdkGame, SDK_GAME } from '../../support/agones';
import { podTools } from '../../support/daemon';
import { exampleApps } from '../../support/examples';
import { imported, synthesisOf } from '../../support/imported';
import { shardkit } from '../../support/shardkit';

const scope = usePlatform();
const { events } = podTools(scope);
const LONG = { timeoutMs: 150_000 };

const FLEET = `
apiVersion: agones.dev/v1
kind: Fleet
metadata: { name: duel }
spec:
  template:
    spec:
      container: game
      ports:
        - { name: Game Port, portPolicy: Passthrough }
        - { name: login, container: login, containerPort: 9000, protocol: TCP }
        - { name: query, portPolicy: None, containerPort: 27015 }
      health: { periodSeconds: 3, failureThreshold: 3 }
      counters: { rooms: { capacity: 2 } }
      lists: { players: { capacity: 3 } }
      template:
        spec:
          initContainers:
            - name: login
              image: busybox:1
              restartPolicy: Always
              command: [sh, -c, 'trap exit TERM; echo welcome >/tmp/index.html; httpd -f -p 9000 -h /tmp & wait']
          containers: [{ name: game, image: '${SDK_GAME}' }]
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata: { name: duel }
spec:
  fleetName: duel
  policy: { type: Buffer, buffer: { bufferSize: 1, maxReplicas: 1 } }
`;

const allocate = async (set: string, ...flags: string[]) => {
  const { stdout, stderr } = await shardkit([
    'allocate',
    set,
    '-n',
    scope.namespace,
    '--wait=2m',
    '-o',
    'json',
    ...flags,
  ]);
  return JSON.parse(stdout || JSON.stringify(stderr));
};
const uidOf = async (name: string) => (await scope.find(Pods, name))?.metadata.uid;
const isReplaced = (name: string, uid: string) =>
  eventually(async () => {
    const server = await scope.get(GameServers, name);
    expect(server.spec).toMatchObject({ opsState: 'None', shardkit: { sdk: { pod: expect.not.stringMatching(uid) } } });
    expect(server.status.currentState).toBe('Ready');
  }, LONG);

test('an imported Fleet plays a match through a restart of the managers, and is replaced after Shutdown and after silence', async () => {
  await publishSdkGame(scope);
  const { program, problems } = imported(FLEET);
  expect(problems).toEqual([]);
  for (const object of synthesisOf(program)) await scope.apply(object);

  let match = await allocate('duel', '--label=map=dust');
  const send = async (...call: unknown[]) =>
    JSON.parse(String(await udpExchange(cluster.nodeIP, match.ports[0].port, JSON.stringify(call))));
  const ask = async (...call: unknown[]) => (await eventually(() => send(...call))).result;
  expect(match.ports).toEqual([
    { name: 'Game Port', port: expect.any(Number) },
    { name: 'login', port: expect.any(Number) },
    { name: 'query', port: 27015 },
  ]);
  expect((await ask('first')).status).toMatchObject({
    state: 'Scheduled',
    address: cluster.nodeIP,
    portsList: match.ports,
  });
  expect(await (await fetch(`http://${cluster.nodeIP}:${match.ports[1].port}`)).text()).toBe('welcome\n');
  await eventually(async () => expect((await ask('states')).at(-1)).toBe('Allocated'));
  expect((await ask('lastSeen')).objectMeta.labelsMap).toEqual(
    expect.arrayContaining([
      ['map', 'dust'],
      ['agones.dev/fleet', 'duel'],
    ]),
  );
  const uid = await uidOf(match.name);
  const files = await scope.kubectl([
    'exec',
    match.name,
    '-c',
    'game',
    '--',
    'sh',
    '-c',
    'ls /var/run/secrets 2>&1 || true',
  ]);
  expect(files).toContain('No such file');

  const managers = ['-n', 'kruise-game-system'];
  await kubectl([...managers, 'scale', 'deployment/shardkit-game-manager', '--replicas=0']);
  try {
    await kubectl([...managers, 'wait', '--for=delete', 'pods', '--all', '--timeout=60s']);
    await ask('appendListValue', 'players', 'ada');
    await ask('setCounterCount', 'rooms', 2);
    await ask('setLabel', 'round', '2');
    expect(await ask('getListValues', 'players')).toEqual(['ada']);
  } finally {
    await kubectl([...managers, 'scale', 'deployment/shardkit-game-manager', '--replicas=2']);
    await platformReady();
  }
  await eventually(async () =>
    expect(await scope.get(GameServers, match.name)).toMatchObject({
      metadata: { labels: { 'agones.dev/sdk-round': '2' } },
      spec: {
        opsState: 'Allocated',
        shardkit: { counters: { rooms: { count: 2 } }, lists: { players: { values: ['ada'] } } },
      },
    }),
  );
  await scope.patch(GameServers, match.name, { metadata: { annotations: { note: 'after' } } });
  await eventually(async () =>
    expect((await ask('lastSeen')).objectMeta.annotationsMap).toContainEqual(['note', 'after']),
  );
  expect([await uidOf(match.name), await ask('errors')]).toEqual([uid, []]);

  const log = scope.kubectl(['logs', '-f', match.name, '-c', 'game']);
  await ask('setListCapacity', 'players', 2);
  expect(await ask('getListCapacity', 'players')).toBe(2);
  await send('shutdown').catch(() => {});
  await isReplaced(match.name, uid);
  expect(await log).toContain('stopping in state Shutdown');

  match = await allocate('duel');
  expect(match.lists).toEqual({ players: { capacity: 3, values: [] } });
  const second = await uidOf(match.name);
  await ask('stopPinging');
  await isReplaced(match.name, second);
  expect(await events(match.name)).toContainEqual(
    expect.stringMatching(/^Unhealthy: the game did not call Health for 3 periods/),
  );
  await scope.kubectl(['delete', 'gss', 'duel']);
}, 420_000);

test('the session-game example is played to its end, and its pod passes the restricted level but for its host port', async () => {
  for (const object of synth(exampleApps('session-game')[0]) as any[]) {
    // The schedule would start more servers on Friday evenings.
    if (object.kind === 'GameServerSet') object.spec.shardkit.autoscaling = { freeSeats: 1, max: 1 };
    await scope.apply({ ...object, metadata: { ...object.metadata, namespace: scope.namespace } });
  }
  const match = await allocate('guess', '--seats=3', '--label=highest=1');
  expect((await allocate('guess', '--seats=1')).name).toBe(match.name);
  const { metadata, spec } = await scope.get(Pods, match.name);

  const socket = createSocket('udp4');
  scope.atEnd(() => socket.close());
  const say = async (text: string) => {
    socket.send(text, match.ports[0].port, cluster.nodeIP);
    return String((await once(socket, 'message'))[0]).trim();
  };
  expect(await say('join ada')).toBe('guess a number from 1 to 1');
  expect(await say('guess 5')).toBe('lower');
  expect(await say('guess 1')).toBe('ada wins');
  await isReplaced(match.name, metadata.uid);
  await scope.kubectl(['delete', 'gss', 'guess']);

  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await api.patch(Namespaces, { name: scope.namespace }, { metadata: { labels } });
  const admit = (changes: object) =>
    api.request('POST', `/api/v1/namespaces/${scope.namespace}/pods`, {
      body: { apiVersion: 'v1', kind: 'Pod', metadata: scope.ref('copy'), spec: { ...spec, ...changes } },
      query: { dryRun: 'All' },
    });
  await eventually(() => expect(admit({})).rejects.toThrow('hostPort'));
  await admit({ containers: spec.containers.map((one: any) => ({ ...one, ports: undefined })) });
}, 300_000);
