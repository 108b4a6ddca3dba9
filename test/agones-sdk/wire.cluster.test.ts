// The sidecar's wire formats: gRPC with Agones' own client, and REST as Unity and Unreal send it.
import AgonesSDK from '@google-cloud/agones-sdk';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { GameServers } from '../../lib/api/game-server';
import { eventually, gameServerSetManifest, hostPortNetwork, useScope } from '../support';
import { startSidecar } from '../support/agones';
import { clientOf, matchmakerOf } from '../support/allocation';

const scope = useScope();
let game: Awaited<ReturnType<typeof startSidecar>>;

beforeAll(async () => {
  const shardkit = {
    agonesSdk: { health: { disabled: true }, ports: [{ name: 'main', port: 7777, protocol: 'TCPUDP' }] },
    counters: { rooms: { count: 1, capacity: 5 } },
    lists: { maps: { capacity: 2, values: ['dust'] } },
  };
  await scope.apply(
    gameServerSetManifest('arena', { replicas: 1, spec: { network: hostPortNetwork('7777/TCPUDP'), shardkit } }),
  );
  game = await startSidecar(scope, 'arena-0', [scope.takePort(), scope.takePort()]);
});

const annotate = (note: string) => scope.patch(GameServers, 'arena-0', { metadata: { annotations: { note } } });

/** Unity sends a body with GET, which fetch refuses to. */
async function unityGet(path: string) {
  const [response] = await once(
    request(game.origin + path, { headers: { 'content-length': 2 } }).end('{}'),
    'response',
  );
  return response;
}

test('Unity reads a whole GameServer, with int64 as strings and no field missing', async () => {
  const port = expect.any(Number);
  expect(JSON.parse(await text(await unityGet('/gameserver')))).toEqual({
    object_meta: {
      name: 'arena-0',
      namespace: scope.namespace,
      uid: expect.any(String),
      resource_version: expect.stringMatching(/^\d+$/),
      generation: '1',
      creation_timestamp: expect.stringMatching(/^\d{10}$/),
      deletion_timestamp: '0',
      annotations: {},
      labels: { 'agones.dev/fleet': 'arena' },
    },
    spec: { health: { disabled: true, period_seconds: 5, failure_threshold: 3, initial_delay_seconds: 5 } },
    status: {
      state: 'Scheduled',
      address: expect.stringMatching(/^198\.18\./),
      addresses: ['InternalIP', 'ExternalIP', 'PodIP'].map((type) => ({ type, address: expect.any(String) })),
      ports: [
        { name: 'main-tcp', port },
        { name: 'main-udp', port },
      ],
      players: null,
      counters: { rooms: { count: '1', capacity: '5' } },
      lists: { maps: { capacity: '2', values: ['dust'] } },
    },
  });
});

test("Unity's watch has one event on each line, in ASCII", async () => {
  const response = await unityGet('/watch/gameserver');
  let received = '';
  response.on('data', (chunk: Buffer) => (received += chunk.toString('latin1')));
  await eventually(() => received.endsWith('\n'));
  await annotate('Köln 🎮');
  await eventually(() => received.includes('note') && received.endsWith('\n'));
  response.destroy();
  expect(received).toMatch(/^[ -~\n]+$/);
  expect(JSON.parse(received.trim().split('\n').at(-1)!).result.object_meta.annotations.note).toBe('Köln 🎮');
});

test('a WebSocket gets an event of over 64 KiB as one message', async () => {
  const socket = new WebSocket(`${game.origin.replace('http', 'ws')}/watch/gameserver`, { origin: 'http://elsewhere' });
  const notes: string[] = [];
  socket.on('message', (data) => notes.push(JSON.parse(String(data)).result.object_meta.annotations.note));
  await once(socket, 'message');
  await annotate('x'.repeat(100_000));
  await eventually(() => notes.at(-1)?.length === 100_000);
  socket.terminate();
  await annotate('short');
});

const VALID = 'AQIDBAUGBwgJCgsMDQ4PEA==';
test.each([
  { keys: ['7E1F 44-odd'], answered: '7E1F 44-odd' },
  { keys: ['7E1F 44-odd', VALID], answered: VALID },
  { keys: [VALID, '7E1F 44-odd'], answered: VALID },
])("Unreal's WebSocket opens with the keys $keys", async ({ keys, answered }) => {
  const socket = connect(game.httpPort, '127.0.0.1');
  let received = '';
  socket.on('data', (chunk) => (received += chunk));
  const headers = [
    'Host: 127.0.0.1',
    'Upgrade: websocket',
    'Connection: Upgrade',
    'Sec-WebSocket-Version: 13',
    'Sec-WebSocket-Protocol: ',
  ];
  socket.write(
    ['GET /watch/gameserver HTTP/1.1', ...headers, ...keys.map((key) => `Sec-WebSocket-Key: ${key}`), '\r\n'].join(
      '\r\n',
    ),
  );
  await eventually(() => received.includes('{"result":'));
  socket.destroy();
  const accept = createHash('sha1').update(`${answered}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest('base64');
  expect(received).toContain(`Sec-WebSocket-Accept: ${accept}\r\n`);
});

test("a request that offers HTTP/2, as Java's client does, is answered in HTTP/1.1", async () => {
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '', 'content-length': 2 };
  const [response] = await once(request(`${game.origin}/health`, { method: 'POST', headers }).end('{}'), 'response');
  expect([response.statusCode, await text(response)]).toEqual([200, '{}']);
});

const refusal = (status: number, code: number, start: string) => ({
  status,
  body: { code, message: expect.stringMatching(`^${start}`), details: [] },
});
const ok = (body: object) => ({ status: 200, body });
const [ROOMS, MAPS] = ['/v1beta1/counters/rooms', '/v1beta1/lists/maps'];
const rooms = (count: string, capacity: string) => ok({ name: 'rooms', count, capacity });
const maps = (capacity: string, ...values: string[]) => ok({ name: 'maps', capacity, values });

// In order: each row starts from what the last one left.
test.each<[string, string, unknown, object]>([
  ['POST', '/health', {}, ok({})],
  ['POST', '/health', undefined, refusal(400, 3, '')],
  ['GET', '/nothing', undefined, refusal(404, 5, 'Not Found')],
  ['GET', '/ready', undefined, refusal(501, 12, '')],
  ['PUT', '/metadata/label', { key: 'a/b', value: 'c' }, refusal(400, 3, 'a key')],
  ['PUT', '/metadata/label', { key: 'k'.repeat(60), value: 'c' }, refusal(400, 3, 'a key')],
  ['PUT', '/metadata/label', { key: 'a', value: 'no spaces' }, refusal(400, 3, 'a label value')],
  ['PUT', '/metadata/annotation', { key: 'big', value: 'x'.repeat(300_000) }, refusal(400, 3, "a game's labels")],
  ['PUT', '/metadata/annotation', { key: 'motd', value: 'Hello, world', unknown: 1 }, ok({})],
  ['PATCH', ROOMS, { countDiff: 2 }, rooms('3', '5')],
  ['PATCH', ROOMS, { countDiff: '3' }, refusal(500, 2, 'out of range')],
  ['PATCH', ROOMS, { capacity: '2' }, rooms('2', '2')],
  ['PATCH', ROOMS, { count: 0, capacity: 9, countDiff: 1 }, rooms('1', '9')],
  ['PATCH', ROOMS, { capacity: -1 }, refusal(500, 2, 'out of range')],
  ['PATCH', ROOMS, {}, refusal(500, 2, 'invalid argument')],
  ['PATCH', ROOMS, { count: 'many' }, refusal(400, 3, '')],
  ['GET', '/v1beta1/counters/constructor', undefined, refusal(500, 2, 'counter not found')],
  ['POST', `${MAPS}:addValue`, { value: 'dust' }, refusal(500, 2, 'already exists')],
  ['POST', `${MAPS}:addValue`, { value: 'nuke' }, maps('2', 'dust', 'nuke')],
  ['POST', `${MAPS}:addValue`, { value: 'dust' }, refusal(500, 2, 'out of range')],
  ['POST', `${MAPS}:removeValue`, { value: 'mirage' }, refusal(500, 2, 'not found')],
  ['PATCH', MAPS, { capacity: 1 }, maps('1', 'dust')],
  ['PATCH', MAPS, { capacity: '3', values: ['a', 'b'] }, maps('3', 'a', 'b')],
  ['PATCH', MAPS, { capacity: 1001 }, refusal(500, 2, 'out of range')],
  ['PATCH', MAPS, { values: Array(100_000).fill('v') }, refusal(400, 3, 'a call')],
  ['PATCH', MAPS, { size: 1 }, refusal(400, 3, '')],
  ['PATCH', MAPS, {}, refusal(500, 2, 'invalid argument')],
  ['POST', `${MAPS}:removeValue`, { value: 'a' }, maps('3', 'b')],
  ['GET', '/v1beta1/lists/other', undefined, refusal(500, 2, 'list not found')],
  ['POST', '/alpha/player/connect', { playerID: 'ada' }, refusal(500, 2, 'players are already at capacity')],
  ['PUT', '/alpha/player/capacity', { count: 2 }, ok({})],
  ['POST', '/alpha/player/connect', { playerID: 'ada l' }, ok({ bool: true })],
  ['POST', '/alpha/player/connect', { playerID: 'ada l' }, ok({ bool: false })],
  ['GET', '/alpha/player/connected/ada%20l', undefined, ok({ bool: true })],
  ['GET', '/alpha/player/connected', undefined, ok({ list: ['ada l'] })],
  ['GET', '/alpha/player/count', undefined, ok({ count: '1' })],
  ['GET', '/alpha/player/capacity', undefined, ok({ count: '2' })],
  ['POST', '/alpha/player/disconnect', { playerID: 'ada l' }, ok({ bool: true })],
  ['POST', '/alpha/player/disconnect', { playerID: 'ada l' }, ok({ bool: false })],
])('row %#: %s %s', async (method, path, body, expected) => {
  expect(await game.send(method, path, body)).toEqual(expected);
});

test("Agones' client sees an allocation's state, labels and counters in one event, and many quick calls share few writes", async () => {
  process.env.AGONES_SDK_GRPC_PORT = String(game.grpcPort);
  const sdk: any = new AgonesSDK();
  scope.atEnd(() => sdk.close());
  await sdk.connect();
  const events: any[] = [];
  sdk.watchGameServer(
    (server: any) => events.push(server),
    () => {},
  );
  await sdk.beta.setCounterCapacity('rooms', 1000);
  await sdk.beta.setCounterCount('rooms', 0);
  const { generation } = (await scope.get(GameServers, 'arena-0')).metadata;
  await Promise.all(Array.from({ length: 200 }, () => sdk.beta.incrementCounter('rooms', 1)));
  await expect(sdk.setLabel('a/b', 'c')).rejects.toMatchObject({ code: 3 });
  await expect(sdk.beta.getCounterCount('other')).rejects.toMatchObject({
    code: 2,
    details: expect.stringMatching(/^counter not found/),
  });
  await sdk.ready();

  const client = await clientOf(scope, await matchmakerOf(scope));
  await client.allocate({ set: 'arena', labels: { map: 'dust' }, counters: { rooms: { add: 1 } }, waitSeconds: 30 });
  const { objectMeta, status } = await eventually(
    () => events.find(({ status }) => status.state === 'Allocated') ?? false,
  );
  expect(objectMeta.labelsMap).toContainEqual(['map', 'dust']);
  expect(status.countersMap).toEqual([['rooms', { count: 201, capacity: 1000 }]]);
  expect(objectMeta.generation - generation).toBeLessThan(100);
});
