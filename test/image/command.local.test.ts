import { App, Chart } from 'cdk8s';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { parseAllDocuments } from 'yaml';
import { ControllerImage, GamePlatform } from '../../lib';
import { listen } from '../../lib/runtime/listener';
import { silentLogger } from '../../lib/runtime/log';
import { certificateFor } from '../support/certificate';
import { FakeRegistry } from '../support/image/fake-registry';
import { useScratch } from '../support/image/scratch';
import { shardkit } from '../support/shardkit';

const scratch = useScratch();
const env = { DOCKER_CONFIG: scratch() };
const registry = new FakeRegistry();
let manifests: string, wanted: string;
jest.setTimeout(60_000);

beforeAll(async () => {
  (await registry.start()).addImage({ os: 'linux', architecture: 'amd64' }, 'base');
  const app = new App();
  const image = ControllerImage.build({ repository: `${registry.host}/shardkit`, base: `${registry.host}/node:base` });
  new GamePlatform(new Chart(app, 'platform'), 'platform', { image, crds: false });
  manifests = app.synthYaml();
  wanted = / image: (\S+)/.exec(manifests)![1];
  expect(registry.seen).toEqual([]);
});
afterAll(() => registry.stop());

test.concurrent('push and save build the image that the manifests name, in UTF-8 or UTF-16', async () => {
  const asOnWindows = Buffer.from(`\ufeff${manifests.replaceAll('\n', '\r\n')}`, 'utf16le');
  const cwd = scratch({
    'dist/eu/platform.k8s.yaml': manifests,
    'dist/us/p.yaml': manifests,
    'other.yml': asOnWindows,
  });

  const pushed = await shardkit(['image', 'push'], { cwd, env });
  expect(pushed).toMatchObject({ code: 0, stdout: expect.stringMatching(`^${wanted}@sha256:\\w{64}\n$`) });
  expect(registry.json(wanted.split(':').at(-1)!).layers).toHaveLength(2);
  const saved = await shardkit(['image', 'save', 'image.tar', '--from', 'other.yml'], { cwd, env });
  expect(saved).toMatchObject({ code: 0, stdout: pushed.stdout });
  expect(readdirSync(cwd).sort()).toEqual(['dist', 'image.tar', 'other.yml']);
});

test.concurrent('push reaches a registry through HTTPS_PROXY', async () => {
  const [behind, tls, asked] = [await new FakeRegistry().start(), certificateFor('registry.test'), new Set()];
  const front = createTlsServer(tls, (socket) => {
    socket
      .on('error', () => {})
      .pipe(connect(Number(behind.host.split(':')[1]), '127.0.0.1'))
      .pipe(socket);
  });
  const proxy = createServer().on('connect', ({ url }, socket) => {
    asked.add(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    front.emit('connection', socket);
  });
  const port = await listen(proxy, 'proxy', { host: '127.0.0.1', port: 0 }, silentLogger);
  const cwd = scratch({ 'ca.pem': tls.cert });
  const behindProxy = { ...env, HTTPS_PROXY: `127.0.0.1:${port}`, NO_PROXY: '', NODE_EXTRA_CA_CERTS: `${cwd}/ca.pem` };

  const args = ['image', 'push', 'registry.test/shardkit', '--base', `${registry.host}/node:base`];
  const pushed = await shardkit(args, { cwd, env: behindProxy });
  proxy.close();
  behind.stop();

  expect(pushed).toMatchObject({ code: 0, stdout: expect.stringMatching(/^registry.test\/shardkit:/) });
  expect([...asked]).toEqual(['registry.test:443']);
  expect(behind.manifests.has(pushed.stdout.trim().split('@')[1])).toBe(true);
});

test.concurrent('manifests of another release are refused', async () => {
  const cwd = scratch({ 'dist/platform.yaml': manifests.replaceAll(wanted, `${registry.host}/shardkit:older`) });
  expect(await shardkit(['image', 'push'], { cwd, env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: dist.platform.yaml names .* so synthesise again\n$/),
  });
  expect(registry.manifests.has('older')).toBe(false);
});

test.concurrent.each([
  [['push'], 2, 'no manifest in dist uses ControllerImage.build'],
  [['push', 'localhost/Games'], 2, 'lower-case'],
  [['push', '--from', 'absent'], 2, '--from absent does not exist'],
  [['save', 'absent/image.tar', '--base', 'BASE'], 1, 'cannot write absent/image.tar: ENOENT'],
])('image %j exits with %i', async (args, code, message) => {
  const filled = args.map((arg) => arg.replace('BASE', `${registry.host}/node:base`));
  const outcome = await shardkit(['image', ...filled], { cwd: scratch(), env });
  expect(outcome).toEqual({ code, stdout: '', stderr: expect.stringContaining(message) });
});

test.concurrent('platform prints the default platform, with or without its CRDs', async () => {
  const [whole, bare] = await Promise.all([shardkit(['platform']), shardkit(['platform', '--no-crds'])]);
  const objectsIn = (yaml: string) => parseAllDocuments(yaml).map((document) => document.toJS());
  const app = new App();
  new GamePlatform(new Chart(app, 'any'), 'name');

  expect(whole.stdout === app.synthYaml()).toBe(true);
  expect(objectsIn(bare.stdout)).toEqual(
    objectsIn(whole.stdout).filter(({ kind }) => kind !== 'CustomResourceDefinition'),
  );
});
