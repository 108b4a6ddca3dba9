import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** A mock OTLP collector on grpc-js. It records each request with its token. */
export async function startCollector() {
  const server = new grpc.Server();
  const messages: any = loadSync(join(__dirname, 'otlp.proto'), { longs: Number, bytes: String });
  const received: Record<string, any[]> = {};
  for (const Signal of ['Trace', 'Logs']) {
    const signal = Signal.toLowerCase();
    const handle = ({ request, metadata }: any, reply: any) => {
      received[signal] ??= [];
      received[signal].push({ ...request, token: metadata.get('authentication')[0] });
      reply(null, {});
    };
    const path = `/opentelemetry.proto.collector.${signal}.v1.${Signal}Service/Export`;
    server.register(path, handle, () => Buffer.alloc(0), messages[Signal].deserialize, 'unary');
  }
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', grpc.ServerCredentials.createInsecure());
  return { endpoint: `127.0.0.1:${port}`, received, stop: promisify(server.tryShutdown.bind(server)) };
}
