// The client's connections, against a server that sends the exact bytes that each test gives it.
import { once } from 'node:events';
import * as https from 'node:https';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { systemClock } from '../../lib/runtime/clock';
import { Transport, type TransportOptions } from '../../lib/runtime/kube/transport';

const undo: (() => unknown)[] = [];
afterEach(() => undo.splice(0).forEach((step) => step()));

const answer = (body: string, more = '') => `HTTP/1.1 200 OK\r\n${more}Content-Length: ${body.length}\r\n\r\n${body}`;
const STREAM = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n';
const get = (path: string) => ({ method: 'GET', path }) as const;
const put = (path: string) => ({ method: 'PUT', path, body: {} }) as const;

/** Calls the script that a request's path names. Any other path is answered with itself. */
async function serve(scripts: Record<string, (socket: Socket) => unknown>, options: Partial<TransportOptions> = {}) {
  const [sockets, paths] = [[] as Socket[], [] as string[]];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    socket.on('data', (request) => {
      const path = String(request).split(' ')[1];
      paths.push(path);
      (scripts[path] ?? (() => socket.write(answer(path))))(socket);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const transport = new Transport({ server: url, credentials: async () => ({}) }, { fieldManager: 'test', ...options });
  undo.push(() => [transport.close(), server.close(), sockets.forEach((socket) => socket.destroy())]);
  return { transport, sockets, paths };
}

const closed = (socket: Socket) => socket.destroyed || new Promise((resolve) => socket.on('close', resolve));

test('each of many callers gets its own answer, over reused connections', async () => {
  const { transport, sockets } = await serve({});
  const paths = Array.from({ length: 200 }, (_, index) => `/${index}/${'x'.repeat(index * 20)}`);
  expect(await Promise.all(paths.map((path) => transport.send(get(path))))).toEqual(paths);
  expect(sockets.length).toBeLessThanOrEqual(32);
});

test.each([
  { rule: 'it has Connection: close', reply: (socket) => socket.write(answer('a', 'Connection: close\r\n')) },
  {
    rule: 'its keep-alive timeout is too short',
    reply: (socket) => socket.write(answer('a', 'Keep-Alive: timeout=1\r\n')),
  },
  { rule: 'its body ends when the connection closes', reply: (socket) => socket.end('HTTP/1.1 200 OK\r\n\r\na') },
  { rule: 'an unrequested response follows it', reply: (socket) => socket.write(answer('a') + answer('stray')) },
])('the next request takes a new connection after an answer, if $rule', async ({ reply }) => {
  const { transport, sockets } = await serve({ '/first': reply });
  expect([await transport.send(put('/first')), await transport.send(put('/next'))]).toEqual(['a', '/next']);
  expect(sockets).toHaveLength(2);
});

test('an idle connection that receives data is closed', async () => {
  const { transport, sockets } = await serve({});
  await transport.send(get('/first'));
  sockets[0].write('HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n');
  await closed(sockets[0]);
  expect(await transport.send(put('/next'))).toBe('/next');
});

test('a truncated response fails the write, which is not retried', async () => {
  const { transport, paths } = await serve({ '/half': (socket) => socket.end(answer('whole').slice(0, -1)) });
  await expect(transport.send(put('/half'))).rejects.toThrow(/cannot reach the cluster at .*connection was closed/);
  expect(paths).toEqual(['/half']);
});

test('a write is not sent if the lease is lost while it connects', async () => {
  let leads = true;
  const { transport, paths } = await serve({}, { mayWrite: () => leads });
  // After the call's own promises have run and it has begun to connect, and before the connection is made.
  process.nextTick(() => {
    leads = false;
  });
  await expect(transport.send(put('/write'))).rejects.toMatchObject({ reason: 'NotLeader' });
  await transport.send(get('/read'));
  expect(paths).toEqual(['/read']);
});

test('a write is not sent if the lease is lost while it is queued', async () => {
  let leads = true;
  const loseLease = (socket: Socket) => {
    leads = false;
    socket.write(answer(''));
  };
  const { transport, paths } = await serve({ '/read': loseLease }, { mayWrite: () => leads });
  const reads = Array.from({ length: 32 }, () => transport.send(get('/read')));
  await expect(transport.send(put('/write'))).rejects.toMatchObject({ reason: 'NotLeader' });
  await Promise.all(reads);
  expect(paths).not.toContain('/write');
});

test('a throttled write is not retried once the lease is lost', async () => {
  let leads = true;
  const throttle = (socket: Socket) => {
    leads = false;
    socket.write('HTTP/1.1 429 Too Many Requests\r\nContent-Length: 0\r\n\r\n');
  };
  const { transport, paths } = await serve({ '/write': throttle }, { mayWrite: () => leads });
  await expect(transport.send(put('/write'))).rejects.toMatchObject({ reason: 'NotLeader' });
  expect(paths).toEqual(['/write']);
});

test('warnings are read as UTF-8, beyond 16 KiB of headers', async () => {
  const warn = jest.fn();
  const texts = ['café', 'x'.repeat(20_000)];
  const headers = texts.map((text) => `Warning: 299 - "${text}"\r\n`).join('');
  const { transport } = await serve({ '/warn': (socket) => socket.write(answer('a', headers)) }, { warn });
  await transport.send(put('/warn'));
  expect(warn.mock.calls.flat()).toEqual(texts);
});

test('a token with a line break is not sent, and is not quoted in the error', async () => {
  const connection = { server: 'http://127.0.0.1:1', credentials: async () => ({ authorization: 'secret\r\na: b' }) };
  const { message } = await new Transport(connection, { fieldManager: 'test' }).send(get('/')).catch((error) => error);
  expect(message).toContain('authorization');
  expect(message).not.toContain('secret');
});

test('closing the client fails the requests in flight', async () => {
  const { transport } = await serve({ '/mute': () => transport.close() });
  await expect(transport.send(put('/mute'))).rejects.toThrow('the client is closed');
});

test('a client certificate that cannot be read fails the call, and leaves no timer', async () => {
  const clock = { ...systemClock, after: jest.fn(() => () => {}) };
  const connection = { server: 'https://127.0.0.1:1', credentials: async () => ({ cert: 'junk', key: 'junk' }) };
  await expect(new Transport(connection, { fieldManager: 'test', clock }).send(get('/'))).rejects.toThrow(/PEM/);
  expect(clock.after).not.toHaveBeenCalled();
});

test('destroying a log request during a stalled TLS handshake closes its connection', async () => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  undo.push(() => server.close());
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const transport = new Transport({ server: url, credentials: async () => ({}) }, { fieldManager: 'test' });
  const { agent } = await transport.upgrade('/log');
  const request = https.get(url, { agent });
  const [socket] = await once(server, 'connection');
  const failure = once(request, 'error');
  request.destroy(new Error('left'));
  expect(await failure).toMatchObject([{ message: 'left' }]);
  await closed(socket.resume());
});

describe('a stream', () => {
  const twoLines = { '/watch': (socket) => socket.write(`${STREAM}2\r\na\n\r\n2\r\nb\n\r\n`) };

  test('delivers no more lines after its handler has thrown, and closes', async () => {
    const { transport, sockets } = await serve(twoLines);
    const onLine = jest.fn(() => {
      throw new Error('expired');
    });
    const { signal } = new AbortController();
    await expect(transport.stream('/watch', { silenceMs: 60_000, signal }, onLine)).rejects.toThrow(/^expired$/);
    await closed(sockets[0]);
    expect(onLine.mock.calls).toEqual([['a']]);
  });

  test.each([1, 2, 5, 100])(
    'delivers whole lines from chunks of %i bytes, and drops an unfinished one',
    async (size) => {
      const bytes = Buffer.from('a✓\n😀\u2028b\nunfinished');
      const sendInChunks = (socket: Socket) => {
        socket.write(STREAM);
        for (let at = 0; at < bytes.length; at += size) {
          const chunk = bytes.subarray(at, at + size);
          for (const part of [`${chunk.length.toString(16)}\r\n`, chunk, '\r\n']) socket.write(part);
        }
        socket.write('0\r\n\r\n');
      };
      const { transport } = await serve({ '/watch': sendInChunks });
      const lines: string[] = [];
      const { signal } = new AbortController();
      expect(await transport.stream('/watch', { silenceMs: 60_000, signal }, (line) => lines.push(line))).toBe('ended');
      expect(lines).toEqual(['a✓', '😀\u2028b']);
    },
  );

  test('that is aborted ends, and closes', async () => {
    const { transport, sockets } = await serve(twoLines);
    const stop = new AbortController();
    const options = { silenceMs: 60_000, signal: stop.signal };
    expect(await transport.stream('/watch', options, () => stop.abort())).toBe('ended');
    await closed(sockets[0]);
  });

  test('that receives nothing ends as silent', async () => {
    const { transport } = await serve(twoLines);
    const { signal } = new AbortController();
    expect(await transport.stream('/watch', { silenceMs: 20, signal }, () => {})).toBe('silent');
  });
});
