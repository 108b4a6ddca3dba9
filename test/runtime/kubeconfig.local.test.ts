import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { createServer as createTcpServer, connect as dial, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { stringify } from 'yaml';
import { Kube } from '../../lib/runtime/kube/client';
import { inClusterConnection } from '../../lib/runtime/kube/connection';
import { connect, type ConnectOptions } from '../../lib/runtime/kube/kubeconfig';
import { listen } from '../../lib/runtime/listener';
import { silentLogger } from '../../lib/runtime/log';
import { proxyFor } from '../../lib/support/proxy';
import { certificateFor, chainFor } from '../support/certificate';

const dir = mkdtempSync(join(tmpdir(), 'kubeconfig-'));
const [serving, mine] = [certificateFor('api.test'), certificateFor('me')];
const base64 = (text: string) => Buffer.from(text).toString('base64');
const open = (server: Server) => listen(server, 'test', { host: '127.0.0.1', port: 0 }, silentLogger);

/** Responds with the caller's credentials and impersonation headers. */
const server = createServer({ ...serving, requestCert: true, rejectUnauthorized: false }, (request, response) => {
  const { authorization, 'impersonate-user': as, 'impersonate-uid': uid } = request.headers;
  const cert = (request.socket as TLSSocket).getPeerCertificate().subjectaltname;
  response.statusCode = authorization === 'Bearer run-1' ? 401 : 200;
  response.end(JSON.stringify({ path: request.url, authorization, cert, as, uid }));
});
let address: string;
beforeAll(async () => {
  address = `127.0.0.1:${await open(server)}`;
});
afterAll(() => {
  server.close();
  rmSync(dir, { recursive: true });
});

function save(name: string, content: string | Buffer, mode?: number) {
  const path = join(dir, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}

function configOf(user: object, cluster: object = {}) {
  const trust = { 'certificate-authority-data': base64(serving.cert), 'tls-server-name': 'api.test' };
  return {
    'current-context': 'prod',
    contexts: [{ name: 'prod', context: { cluster: 'c', user: 'u', namespace: 'games' } }],
    clusters: [{ name: 'c', cluster: { server: `https://${address}`, ...trust, ...cluster } }],
    users: [{ name: 'u', user }],
  };
}
const fileOf = (user: object, cluster?: object) => save('conf/config', stringify(configOf(user, cluster)));

async function ask(kubeconfig: string | undefined, options: Partial<ConnectOptions> = {}, times = 1) {
  const connection = await connect({ kubeconfig, env: { HOME: dir }, ...options });
  const kube = new Kube(connection, { fieldManager: 'test', timeoutMs: 2000 });
  const calls = Array.from({ length: times }, () => kube.request<any>({ method: 'GET', path: '/version' }));
  return (await Promise.all(calls).finally(() => kube.close()))[0];
}

test.each([
  ['with a byte order mark and CRLF', (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['as UTF-16', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['as big-endian UTF-16', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('files saved %s, with paths relative to the kubeconfig', async (_, saved) => {
  save('conf/keys/me.crt', saved(mine.cert));
  save('conf/keys/me.key', saved(mine.key));
  save('conf/token', saved('from-file\n'));
  save('ca.crt', saved(serving.cert));
  const user = { 'client-certificate': 'keys/me.crt', 'client-key': 'keys/me.key', tokenFile: 'token' };
  const config = configOf(user, { 'certificate-authority-data': undefined, 'certificate-authority': '../ca.crt' });
  const who = await ask(save('conf/config', saved(stringify(config))));
  expect(who).toMatchObject({ cert: 'DNS:me', authorization: 'Bearer from-file' });
});

test('a server with a path, impersonation, and the file in the home folder', async () => {
  save('.kube/config', stringify(configOf({ token: 't', as: 'ann' }, { server: `https://${address}/k8s/c-1/` })));
  expect(await ask(undefined)).toEqual({ path: '/k8s/c-1/version', authorization: 'Bearer t', as: 'ann' });
});

test('impersonation sends a numeric uid as text, and a name as UTF-8', async () => {
  const { as, uid } = await ask(fileOf({ token: 't', as: 'Łucja', 'as-uid': 1000 }));
  expect([Buffer.from(as, 'latin1').toString(), uid]).toEqual(['Łucja', '1000']);
});

test('an empty token beside a certificate sends no authorization', async () => {
  save('conf/empty-token', '\n');
  const pair = { 'client-certificate-data': base64(mine.cert), 'client-key-data': base64(mine.key) };
  expect(await ask(fileOf({ ...pair, tokenFile: 'empty-token' }))).toEqual({ path: '/version', cert: 'DNS:me' });
});

test('KUBECONFIG merges files, the first entry with a name wins, and --context chooses', async () => {
  const first = save('a', stringify({ users: [{ name: 'u', user: { token: 'first' } }], clusters: null }));
  const last = save(
    'b',
    stringify({ 'current-context': 'dev', contexts: [{ name: 'dev', context: { cluster: 'c' } }] }),
  );
  const env = {
    KUBECONFIG: [first, join(dir, 'absent'), '', save('empty', ''), fileOf({ token: 'x' }), last].join(delimiter),
  };
  expect(await connect({ env })).toMatchObject({ context: 'prod', namespace: 'games' });
  expect((await ask(undefined, { env })).authorization).toBe('Bearer first');
  expect((await ask(undefined, { env, context: 'dev' })).authorization).toBeUndefined();
});

describe('an exec plugin', () => {
  const plugin = (status: string) => {
    const runs = save('runs', '');
    const script = `#!/bin/sh\necho "$1 $REGION $KUBERNETES_EXEC_INFO" >>'${runs}'\nRUN=$(($(wc -l <'${runs}')))
cat <<END\n{"kind": "ExecCredential", "status": ${status}}\nEND\n`;
    save('conf/bin/login', script, 0o755);
    const apiVersion = 'client.authentication.k8s.io/v1';
    const env = [{ name: 'REGION', value: 'eu' }];
    const file = fileOf({
      exec: { apiVersion, command: './bin/login', args: ['get token'], env, provideClusterInfo: true },
    });
    return { file, runs: () => readFileSync(runs, 'utf8').trim().split('\n') };
  };
  const env = { PATH: process.env.PATH };

  test('runs once for many calls, and again when its token is refused', async () => {
    const { file, runs } = plugin('{"token": "run-$RUN"}');
    expect((await ask(file, { env }, 5)).authorization).toBe('Bearer run-2');
    expect(runs()).toHaveLength(2);
    expect(JSON.parse(runs()[0]!.replace('get token eu ', ''))).toMatchObject({
      apiVersion: 'client.authentication.k8s.io/v1',
      spec: { interactive: false, cluster: { server: `https://${address}` } },
    });
  });

  test('runs again when its token has expired', async () => {
    const { file } = plugin('{"token": "t$RUN", "expirationTimestamp": "2020-01-01T00:00:00Z"}');
    const { credentials } = await connect({ kubeconfig: file, env });
    expect([await credentials(), await credentials()]).toMatchObject(
      [1, 2].map((n) => ({ authorization: `Bearer t${n}` })),
    );
  });

  test('may give a client certificate', async () => {
    const { file } = plugin(JSON.stringify({ clientCertificateData: mine.cert, clientKeyData: mine.key }));
    expect((await ask(file, { env })).cert).toBe('DNS:me');
  });
});

test('a CA bundle that holds only an intermediate is trusted, and one of another chain is not', async () => {
  const [{ intermediate, leaf }, other] = [chainFor('api.test'), chainFor('api.test')];
  const issued = createServer(leaf, (_request, response) => response.end('{"reached":true}'));
  const trusting = (ca: string) => ({ server: `https://${host}`, 'certificate-authority-data': base64(ca) });
  const host = `127.0.0.1:${await open(issued)}`;
  try {
    expect(await ask(fileOf({ token: 't' }, trusting(intermediate)))).toMatchObject({ reached: true });
    await expect(ask(fileOf({ token: 't' }, trusting(other.intermediate)))).rejects.toThrow(/certificate/);
  } finally {
    issued.close();
  }
});

test('proxy-url tunnels through the proxy', async () => {
  const seen: unknown[] = [];
  const proxy = createHttpServer().on('connect', ({ url, headers }, socket) => {
    seen.push(url, headers['proxy-authorization']);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const upstream = dial(Number(address.split(':')[1]), '127.0.0.1');
    socket
      .on('error', () => {})
      .pipe(upstream.on('error', () => {}))
      .pipe(socket);
  });
  const who = await ask(fileOf({ token: 't' }, { 'proxy-url': `http://ann:p%40ss@127.0.0.1:${await open(proxy)}` }));
  proxy.close();
  expect([who.authorization, ...seen]).toEqual(['Bearer t', address, `Basic ${base64('ann:p@ss')}`]);
});

test('a proxy that refuses is named, without its password', async () => {
  const targets: unknown[] = [];
  const proxy = createHttpServer().on('connect', ({ url }, socket) => {
    targets.push(url);
    socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
  });
  const host = `127.0.0.1:${await open(proxy)}`;
  const cluster = { server: 'https://[::1]:6443', 'proxy-url': `http://ann:secret@${host}` };
  const { message } = await ask(fileOf({ token: 't' }, cluster)).catch((error) => error);
  proxy.close();
  expect(message).toBe(
    `cannot reach the cluster at ${cluster.server} through the proxy http://${host}: Bad response: 407`,
  );
  expect(targets).toEqual(['[::1]:6443']);
});

test.each([
  ['https://api.example.com', '', 'http://proxy.test:3128'],
  ['https://api.example.com', 'other.com, .example.com', undefined],
  ['https://api.notexample.com', 'example.com', 'http://proxy.test:3128'],
  ['https://10.1.2.3:6443', '10.0.0.0/8', undefined],
  ['https://127.0.0.1:6443', '', undefined],
])('%s with NO_PROXY=%s goes through %s', (url, NO_PROXY, proxy) => {
  expect(proxyFor(url, undefined, { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY })).toBe(proxy);
});

test("a pod's service account, on IPv6", async () => {
  for (const name of ['ca.crt', 'namespace', 'token']) save(`account/${name}`, `the-${name}\n`);
  const connection = await inClusterConnection({ KUBERNETES_SERVICE_HOST: 'fd00::1' }, join(dir, 'account'));
  expect(connection).toMatchObject({ server: 'https://[fd00::1]:443', namespace: 'the-namespace' });
  expect(await connection!.credentials()).toEqual({ authorization: 'Bearer the-token' });
});

test('a cluster that does not respond, or is down, gives a one-line error', async () => {
  const mute = createTcpServer((socket) => socket.resume().on('error', () => {}));
  const url = `https://127.0.0.1:${await open(mute)}`;
  const connection = await connect({ kubeconfig: fileOf({}, { server: url }), env: {} });
  const call = () =>
    new Kube(connection, { fieldManager: 'test', timeoutMs: 200 }).request({ method: 'GET', path: '/' });
  await expect(call()).rejects.toMatchObject({
    code: 0,
    message: `cannot reach the cluster at ${url}: no answer within 0.2 s`,
  });
  await once(mute.close(), 'close');
  await expect(call()).rejects.toThrow(`cannot reach the cluster at ${url}: connect ECONNREFUSED`);
});

test.each<[string, () => string, Partial<ConnectOptions>?]>([
  ['found no kubeconfig at', () => join(dir, 'absent')],
  ['cannot read this kubeconfig', () => save('bad', 'users: [{token: secret\n  - a')],
  ['cannot read this kubeconfig: EISDIR', () => dir],
  ['is not a kubeconfig', () => save('bad', 'just words')],
  ['clusters must be a list', () => save('bad', 'clusters: {a: 1}')],
  ['no current-context is set', () => save('bad', '')],
  ['has no context named "typo"; it has: prod', () => fileOf({}), { context: 'typo' }],
  ["the cluster's server must be a URL", () => fileOf({}, { server: '' })],
  ['cannot read client-key: ENOENT', () => fileOf({ 'client-key': 'absent' })],
  ['cannot read the token file', () => fileOf({ tokenFile: 'absent' })],
  ['blank is empty; write the token to it', () => fileOf({ tokenFile: save('blank', '\r\n') })],
  [
    'certificate-authority-data must be PEM in base64',
    () => fileOf({}, { 'certificate-authority-data': 'DATA+OMITTED' }),
  ],
  [
    'are not a pair',
    () => fileOf({ 'client-certificate-data': base64(mine.cert), 'client-key-data': base64(serving.key) }),
  ],
  ['self-signed certificate', () => fileOf({}, { 'certificate-authority-data': base64(mine.cert) })],
  ["does not match certificate's altnames", () => fileOf({}, { 'tls-server-name': 'other.test' })],
  ['was not found; Get it here', () => fileOf({ exec: { command: './absent', installHint: 'Get it\nhere' } })],
  ['ended with status 3', () => fileOf({ exec: { command: '/bin/sh', args: ['-c', 'exit 3'] } })],
  ['printed no ExecCredential', () => fileOf({ exec: { command: '/bin/sh', args: ['-c', 'echo secret'] } })],
  ['auth-provider gcp is not supported', () => fileOf({ 'auth-provider': { name: 'gcp' } })],
])('the error is one line and holds no secret: %s', async (expected, file, options = {}) => {
  const { message } = await ask(file(), options).catch((error) => error);
  expect(message).toContain(expected);
  expect(message).not.toMatch(/\n|secret/);
});
