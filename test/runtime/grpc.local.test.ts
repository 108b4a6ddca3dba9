import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { GrpcClient } from '../../lib/runtime/grpc/client';
import * as pb from '../../lib/runtime/grpc/protobuf';
import { GrpcCode, GrpcError } from '../../lib/runtime/grpc/protocol';
import { grpcServer, route } from '../../lib/runtime/grpc/server';
import { listen } from '../../lib/runtime/listener';
import { silentLogger } from '../../lib/runtime/log';

const PROTO = `syntax = "proto3";
package demo;
message Part { string name = 1; }
message Thing {
  string name = 1; int64 count = 2; bool on = 3; bytes data = 4; double ratio = 5;
  repeated Part parts = 6; map<string, string> labels = 7; Part main = 300; float unknown = 9;
}
service Things {
  rpc Echo(Thing) returns (Thing); rpc Missing(Thing) returns (Thing); rpc Follow(Thing) returns (stream Thing);
}`;

const Part = pb.message({ name: [1, pb.string] });
const Thing = pb.message({
  name: [1, pb.string],
  count: [2, pb.int],
  on: [3, pb.bool],
  data: [4, pb.bytes],
  ratio: [5, pb.double],
  parts: [6, pb.repeated(Part)],
  labels: [7, pb.stringMap],
  main: [300, Part],
});
const method = (name: string) => ({ path: `/demo.Things/${name}`, request: Thing, response: Thing });
const thing = {
  name: 'größe ✓'.repeat(20_000),
  count: -(2 ** 40),
  on: true,
  data: Buffer.from([0, 255, 7]),
  ratio: 0.3,
  parts: [{ name: 'a' }, { name: 'b' }],
  labels: { zone: 'eu' },
  main: { name: 'c' },
};

const dir = mkdtempSync(join(tmpdir(), 'grpc-'));
writeFileSync(join(dir, 'demo.proto'), PROTO);
const { Things } = grpc.loadPackageDefinition(loadSync(join(dir, 'demo.proto'), { longs: Number })).demo as any;
afterAll(() => rmSync(dir, { recursive: true }));

describe('our client, against grpc-js on a unix socket', () => {
  const target = `unix://${join(dir, 'socket')}`;
  const client = new GrpcClient(target);
  let server: grpc.Server;
  let received: unknown;
  const start = async () => {
    server = new grpc.Server();
    server.addService(Things.service, {
      Echo: ({ request }: any, reply: any) => {
        received = request;
        if (request.name === 'refuse') reply({ code: grpc.status.NOT_FOUND, details: 'no “such” thing, 100%' });
        else if (request.name !== 'hang') reply(null, { ...request, unknown: 1.5 });
      },
    });
    await promisify(server.bindAsync.bind(server))(target, grpc.ServerCredentials.createInsecure());
  };
  beforeAll(start);
  afterAll(() => {
    client.close();
    server.forceShutdown();
  });

  test('carries every type both ways, and skips a field that it does not know', async () => {
    expect(await client.call(method('Echo'), thing)).toEqual(thing);
    expect(received).toEqual(thing);
  });

  test('gives zero values for absent fields', async () => {
    const zero = { name: '', count: 0, on: false, data: Buffer.alloc(0), ratio: 0, parts: [], labels: {} };
    expect(await client.call(method('Echo'), {})).toEqual(zero);
  });

  test("fails with the server's status and words", async () => {
    const refusal = { code: GrpcCode.NotFound, message: 'no “such” thing, 100%' };
    await expect(client.call(method('Echo'), { name: 'refuse' })).rejects.toMatchObject(refusal);
    await expect(client.call(method('Missing'), {})).rejects.toMatchObject({ code: GrpcCode.Unimplemented });
  });

  test('gives up at the deadline, or when told to', async () => {
    const stop = new AbortController();
    const cancelled = client.call(method('Echo'), { name: 'hang' }, { signal: stop.signal });
    const late = client.call(method('Echo'), { name: 'hang' }, { timeoutMs: 50 });
    await expect(late).rejects.toMatchObject({ code: GrpcCode.DeadlineExceeded });
    stop.abort();
    await expect(cancelled).rejects.toMatchObject({ code: GrpcCode.Cancelled });
  });

  test('reports a server that has gone, and finds it when it is back', async () => {
    await promisify(server.tryShutdown.bind(server))();
    await expect(client.call(method('Echo'), {})).rejects.toMatchObject({ code: GrpcCode.Unavailable });
    await start();
    expect(await client.call(method('Echo'), { count: 1 })).toMatchObject({ count: 1 });
  });
});

describe('our server, against grpc-js', () => {
  const server = grpcServer([
    route(method('Echo'), (request) => {
      if (request.name === 'refuse') throw new GrpcError(GrpcCode.NotFound, 'no “such” thing');
      return request;
    }),
    route(method('Follow'), () => undefined),
  ]);
  let client: any;
  const call = (name: string, request: object) => promisify(client[name].bind(client))(request);
  beforeAll(async () => {
    const port = await listen(server, 'grpc', { host: '127.0.0.1', port: 0 }, silentLogger);
    client = new Things(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  });
  afterAll(() => {
    client.close();
    server.close();
  });

  test('answers', async () => expect(await call('Echo', thing)).toEqual(thing));

  test('refuses with a status', async () => {
    await expect(call('Echo', { name: 'refuse' })).rejects.toMatchObject({ code: 5, details: 'no “such” thing' });
    await expect(call('Missing', {})).rejects.toMatchObject({ code: 12 });
  });

  test('ends a stream with no message', async () => expect(await client.Follow({}).toArray()).toEqual([]));
});

test('a truncated message is an error, not a shorter value', () => {
  expect(() => Thing.decode(Thing.encode({ name: 'arena' }).subarray(0, -1))).toThrow('malformed protobuf');
});
