import { loadPackageDefinition, Server, ServerCredentials } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTcpServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ContainerRuntime } from '../../lib/daemon/cri/container-runtime';
import { attemptProbe, countPlayers } from '../../lib/daemon/probes/attempt';
import { commandsThroughRuntime } from '../../lib/daemon/probes/commands-through-runtime';

const target: any = { pod: { status: { podIP: '127.0.0.1' } } };
const portOf = (server: { address(): unknown }) => (server.address() as { port: number }).port;

describe('over HTTP', () => {
  const elsewhere = jest.fn();
  const other = createServer(elsewhere);
  const game = createServer((request, response) => {
    const redirect = (location: string) => response.writeHead(302, { location }).end('moved');
    const flood = () => response.write('x'.repeat(65_536), (error) => error || flood());
    if (request.url === '/endless') flood();
    else if (request.url === '/drip') response.write('x');
    else if (request.url === '/here') redirect('/players');
    else if (request.url === '/loop') redirect('/loop');
    else if (request.url === '/away') redirect(`http://127.0.0.1:${portOf(other)}/`);
    else if (request.url === '/players') response.end('{"count": 2, "capacity": 4}');
    else if (request.url === '/broken') response.writeHead(500).end('0');
    else response.end(`${request.url} ${request.headers['user-agent']} ${request.headers['x-key']}`);
  });
  beforeAll(() => Promise.all([game, other].map((server) => once(server.listen(0, '127.0.0.1'), 'listening'))));
  afterAll(() => [game, other].forEach((server) => server.close().closeAllConnections()));
  const httpGet = (path: string) => ({ port: portOf(game), path, httpHeaders: [{ name: 'X-Key', value: 'k' }] });

  test.each([
    ['a?b=c d', true, '/a?b=c%20d kube-probe k'],
    ['/here', true, '{"count": 2, "capacity": 4}'],
    ['/endless', true, expect.stringMatching(/^x{2048}$/)],
    ['/drip', false, 'no answer within 1 s'],
    ['/loop', false, 'more than 10 redirects'],
    ['/broken', false, 'HTTP probe failed with status code 500'],
  ])('a probe of %s', async (path, succeeded, message) => {
    expect(await attemptProbe({ httpGet: httpGet(path), timeoutSeconds: path === '/drip' ? 1 : 30 }, target)).toEqual({
      succeeded,
      message,
    });
  });

  test('neither a redirect nor a path can send a probe to another port', async () => {
    const paths = ['/away', `//127.0.0.1:${portOf(other)}/`, `@127.0.0.1:${portOf(other)}/`];
    for (const path of paths)
      expect((await attemptProbe({ httpGet: httpGet(path), timeoutSeconds: 30 }, target)).succeeded).toBe(true);
    expect(elsewhere).not.toHaveBeenCalled();
  });

  test('an HTTP error is not read as a player count', async () => {
    expect(await countPlayers({ httpGet: httpGet('/players') }, target)).toEqual({ count: 2, capacity: 4 });
    await expect(countPlayers({ httpGet: httpGet('/broken') }, target)).rejects.toThrow('status code 500');
  });
});

describe("in a game's own protocol", () => {
  const socket = createSocket('udp4');
  let reply = '';
  socket.on('message', (_, from) =>
    socket.send(Buffer.from(`\xff\xff\xff\xff${reply}`, 'latin1'), from.port, from.address),
  );
  beforeAll(() => once(socket.bind(0, '127.0.0.1'), 'listening'));
  afterAll(() => void socket.close());

  // Each reply has three players, one of them a bot.
  test.each([
    ['quake3', 'statusResponse\n\\sv_maxclients\\16\n1 40 "a"\n2 50 "b"\n0 0 "bot"\n'],
    ['valve', 'I\x11name\0map\0dir\0game\0\x0a\0\x03\x10\x01dl\0\x001.0\0\0'],
  ] as const)(
    '%s',
    async (protocol, packet) => {
      reply = packet;
      const query = { protocol, port: portOf(socket), timeoutSeconds: 20 };
      expect(await countPlayers(query, target)).toEqual({ count: 3, capacity: 16 });
      expect(await countPlayers({ ...query, ignoreBots: true }, target)).toEqual({ count: 2, capacity: 16 });
    },
    30_000,
  );

  async function askMinecraft(answer: (socket: Socket) => void, timeoutSeconds: number) {
    const server = createTcpServer((client) => client.on('error', () => {}).once('data', () => answer(client)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const query = { protocol: 'minecraftvanilla', port: portOf(server), timeoutSeconds } as const;
    return countPlayers(query, target).finally(() => server.close());
  }

  test('minecraftvanilla', async () => {
    const json = Buffer.from('{"players": {"online": 3, "max": 20}}');
    const packet = Buffer.concat([Buffer.from([json.length + 2, 0, json.length]), json]);
    expect(await askMinecraft((client) => client.write(packet), 4)).toEqual({ count: 3, capacity: 20 });
  });

  test('an endless response is cut off long before the timeout', async () => {
    const flood = (client: Socket) => client.write(Buffer.alloc(65_536, 1), (error) => error || flood(client));
    const announce = (client: Socket) => client.write(Buffer.from([255, 255, 255, 255, 7]), () => flood(client));
    await expect(askMinecraft(announce, 600)).rejects.toThrow('no answer to a minecraftvanilla query');
  });

  test('an invalid response is not read as a player count', async () => {
    reply = 'nonsense';
    await expect(countPlayers({ protocol: 'quake3', port: portOf(socket), timeoutSeconds: 1 }, target)).rejects.toThrow(
      'no answer to a quake3 query',
    );
  });
});

describe('the CRI client', () => {
  const folder = mkdtempSync(join(tmpdir(), 'cri-'));
  const labels = { 'io.kubernetes.pod.uid': 'owner', 'io.kubernetes.container.name': 'game' };
  const server = new Server();
  const cri: any = loadPackageDefinition(loadSync(join(__dirname, '../../lib/daemon/cri/api.proto')));
  server.addService(cri.runtime.v1.RuntimeService.service, {
    ContainerStatus: (_: unknown, reply: any) => reply(null, { status: { state: 1, labels } }),
    ExecSync: ({ request }: any, reply: any) => reply(null, { stdout: Buffer.alloc(Number(request.cmd[0]), 'x') }),
  });
  const runtime = new ContainerRuntime(join(folder, 'cri.sock'));
  beforeAll(() =>
    promisify(server.bindAsync.bind(server))(`unix:${folder}/cri.sock`, ServerCredentials.createInsecure()),
  );
  afterAll(() => {
    runtime.close();
    server.forceShutdown();
    rmSync(folder, { recursive: true });
  });

  test("refuses a container ID in a pod's status that belongs to another pod or container", async () => {
    const find = (uid: string, name: string) => runtime.containerOf({ metadata: { uid } }, name, 'containerd://abc');
    expect(await find('owner', 'game')).toMatchObject({ id: 'abc', running: true });
    await expect(find('other', 'game')).rejects.toThrow('is not the container "game" of this pod');
    await expect(find('owner', 'voice')).rejects.toThrow('is not the container "voice" of this pod');
  });

  test('fails an exec probe that prints more than 1 MiB, and runs the next probe', async () => {
    const probe = (bytes: number) =>
      attemptProbe(
        { exec: { command: [String(bytes)] } },
        {
          ...target,
          run: commandsThroughRuntime({ containerOf: async () => ({ id: 'abc' }), exec: runtime.exec.bind(runtime) })(
            target.pod,
            'game',
            'abc',
          ),
        },
      );
    expect(await probe(2 ** 21)).toEqual({ succeeded: false, message: 'command printed more than 1048576 bytes' });
    expect(await probe(3)).toEqual({ succeeded: true, message: 'xxx' });
    // A graceful shutdown waits for open streams, so it shows that the client closed the oversized one.
    await promisify(server.tryShutdown.bind(server))();
  });
});
