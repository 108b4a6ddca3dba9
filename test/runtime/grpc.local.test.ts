// Our client and server each talk to grpc-js, an independent implementation, using KEDA's service as the example.
import { Code, ConnectError } from '@connectrpc/connect';
import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ExternalScaler } from '../../lib/controllers/autoscaling/externalscaler_pb';
import { GrpcClient } from '../../lib/runtime/grpc/client';
import { grpcHandler } from '../../lib/runtime/grpc/handler';
import { lazyGrpcServer } from '../../lib/runtime/grpc/lazy-server';
import { listen } from '../../lib/runtime/listener';
import { silentLogger } from '../../lib/runtime/log';
import { eventually } from '../support/eventually';

const proto = join(__dirname, '../../lib/controllers/autoscaling/externalscaler.proto');
const Peer = (grpc.loadPackageDefinition(loadSync(proto)).externalscaler as any).ExternalScaler;

describe('the client, on a unix socket', () => {
  const { isActive, getMetrics } = ExternalScaler.method;
  const folder = mkdtempSync(join(tmpdir(), 'grpc-'));
  const path = join(folder, 'socket');
  const client = new GrpcClient(`unix://${path}`);
  const deadlines = new Map<string, number>();
  const peer = new grpc.Server();
  peer.addService(Peer.service, {
    IsActive: (call: any, reply: any) => {
      const { name } = call.request;
      deadlines.set(name, call.getDeadline());
      if (name === 'refuse') reply({ code: grpc.status.NOT_FOUND, details: 'no “such” thing, 100%' });
      else if (!name.startsWith('hang')) reply(null, { result: true });
    },
  });
  const injector = peer.createConnectionInjector(grpc.ServerCredentials.createInsecure());
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket);
    injector.injectConnection(socket);
  });
  const start = () => once(server.listen(path), 'listening');
  beforeAll(start);
  afterAll(() => {
    client.close();
    peer.forceShutdown();
    server.close();
    rmSync(folder, { recursive: true });
  });

  test("rejects with the server's status code and message", async () => {
    const refusal = { code: Code.NotFound, message: 'no “such” thing, 100%' };
    await expect(client.call(isActive, { name: 'refuse' })).rejects.toMatchObject(refusal);
    await expect(client.call(getMetrics, {})).rejects.toMatchObject({ code: Code.Unimplemented });
  });

  test('sends a deadline that is days away', async () => {
    const timeoutMs = 20 * 86_400_000;
    expect(await client.call(isActive, { name: 'slow' }, { timeoutMs })).toMatchObject({ result: true });
    expect(Math.abs(deadlines.get('slow')! - Date.now() - timeoutMs)).toBeLessThan(60_000);
  });

  test('rejects at the deadline, or when the signal aborts', async () => {
    const stop = new AbortController();
    const cancellable = () => client.call(isActive, { name: 'hang' }, { signal: stop.signal });
    const cancelled = cancellable();
    const late = client.call(isActive, { name: 'hang' }, { timeoutMs: 50 });
    await expect(late).rejects.toMatchObject({ code: Code.DeadlineExceeded });
    stop.abort();
    await expect(cancelled).rejects.toMatchObject({ code: Code.Canceled });
    await expect(cancellable()).rejects.toMatchObject({ code: Code.Canceled });
  });

  test('reports Unavailable during and after a crash of the server, and reconnects when it is back', async () => {
    const unavailable = { code: Code.Unavailable, message: expect.stringContaining(`cannot reach unix://${path}`) };
    const running = client.call(isActive, { name: 'hang until the crash' });
    await eventually(() => deadlines.has('hang until the crash'));
    server.close();
    for (const socket of sockets) socket.destroy();
    await expect(running).rejects.toMatchObject(unavailable);
    await expect(client.call(isActive, { name: 'a' })).rejects.toMatchObject(unavailable);
    await start();
    expect(await client.call(isActive, { name: 'a' })).toMatchObject({ result: true });
  });
});

describe('the server', () => {
  const load = jest.fn(async () =>
    grpcHandler((router) =>
      router.service(ExternalScaler, {
        isActive({ name }) {
          if (name === 'refuse') throw new ConnectError('no “such” thing', Code.NotFound);
          if (name === 'throw') throw new Error('a setting is wrong');
          return { result: true };
        },
        async *streamIsActive({ name }) {
          yield* [...name].map(() => ({ result: true }));
        },
      }),
    ),
  );
  const server = lazyGrpcServer(load);
  let client: any;
  const call = (name: string, request: object) => promisify(client[name].bind(client))(request);
  beforeAll(async () => {
    const port = await listen(server, 'grpc', { host: '127.0.0.1', port: 0 }, silentLogger);
    client = new Peer(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  });
  afterAll(() => {
    client.close();
    server.close();
  });

  test('loads its handler once, at the first request', async () => {
    expect(load).not.toHaveBeenCalled();
    expect(await Promise.all([call('IsActive', {}), call('IsActive', {})])).toEqual(Array(2).fill({ result: true }));
    expect(load).toHaveBeenCalledTimes(1);
  });

  test("answers with the status code and message of a method's error", async () => {
    await expect(call('IsActive', { name: 'refuse' })).rejects.toMatchObject({ code: 5, details: 'no “such” thing' });
    await expect(call('IsActive', { name: 'throw' })).rejects.toMatchObject({ code: 2, details: 'a setting is wrong' });
    await expect(call('GetMetrics', {})).rejects.toMatchObject({ code: 12 });
  });

  test.each(['', 'ab'])('streams one message for each letter of %j', async (name) => {
    expect(await client.StreamIsActive({ name }).toArray()).toHaveLength(name.length);
  });
});
