import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID, sign, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, eventually, run } from '../support';
import { FakeRegistry } from '../support/image/fake-registry';
import { useScratch } from '../support/image/scratch';
import { shardkit } from '../support/shardkit';

const scratch = useScratch();
const area = `image-${randomUUID().slice(0, 8)}`;
const base = () => `${cluster.registry}/${area}/base:two-platforms`;

const crane = async (...args: string[]) => (await run('crane', args)).trim();
const dockerConfig = (config: object) => ({ DOCKER_CONFIG: scratch({ 'config.json': JSON.stringify(config) }) });

async function image(args: string[], env = dockerConfig({})) {
  const { code, stdout, stderr } = await shardkit(['image', ...args, '-o', 'json'], { env, cwd: scratch() });
  if (code !== 0) throw new Error(stderr);
  const outcomes = new Set(stderr.match(/copied|already there|linked from the base/g));
  return { ...JSON.parse(stdout), outcomes: [...outcomes].sort() };
}

beforeAll(async () => {
  const parts = [];
  for (const architecture of ['amd64', 'arm64']) {
    const part = `${cluster.registry}/${area}/base:${architecture}`;
    await crane('mutate', '--set-platform', `linux/${architecture}`, '-t', part, `${cluster.registry}/library/busybox`);
    parts.push('-m', part);
  }
  await crane('index', 'append', '-t', base(), ...parts);
});

test.concurrent('a base for two platforms gives an image for two, with one digest however it is built', async () => {
  const repository = `${cluster.registry}/${area}/shardkit`;
  const pushed = await image(['push', repository, '--base', base()]);
  expect(pushed).toMatchObject({
    digest: await crane('digest', pushed.image),
    platforms: ['linux/amd64', 'linux/arm64'],
    outcomes: ['copied', 'linked from the base'],
  });
  expect(await crane('validate', '--remote', pushed.image)).toContain('PASS');
  expect(await image(['push', repository, '--base', base()])).toEqual({ ...pushed, outcomes: ['already there'] });

  const cwd = scratch();
  await crane('export', '--platform', 'linux/arm64', pushed.image, join(cwd, 'files.tar'));
  expect((await run('tar', ['-tf', 'files.tar'], { cwd })).split('\n')).toEqual(
    expect.arrayContaining(['bin/busybox', 'opt/shardkit/game-manager.js', 'opt/shardkit/LICENSES.txt']),
  );

  const [archive, layout] = [join(cwd, 'image.tar'), scratch()];
  expect(await image(['save', archive, repository, '--base', base()])).toMatchObject({ digest: pushed.digest });
  expect(await crane('validate', '--tarball', archive)).toContain('PASS');
  await run('tar', ['-xf', archive, '-C', layout]);
  expect(await crane('push', layout, `${repository}-saved`)).toContain(pushed.digest);
});

test.concurrent('a registry that wants a password gets it from a credential helper', async () => {
  const { host, username, password } = cluster.privateRegistry;
  const args = ['push', `${host}/${area}/shardkit:v1`, '--base', base()];
  await expect(image(args)).rejects.toThrow(`no login is stored: run "docker login ${host}"`);
  await expect(image(args, dockerConfig({ auths: { [host]: { username, password: 'wrong' } } }))).rejects.toThrow(
    '401',
  );

  const reply = JSON.stringify({ Username: username, Secret: password });
  const PATH = `${scratch({ 'docker-credential-test': `#!/bin/sh\necho '${reply}'` })}:${process.env.PATH}`;
  const env = { ...dockerConfig({ credHelpers: { [host]: 'test' } }), PATH };
  const pushed = await image(args, env);
  expect(await run('crane', ['validate', '--remote', `${pushed.image}@${pushed.digest}`], { env })).toContain('PASS');
});

/** A token service that grants `ada` the scopes requested, in a JWT that the registry checks against the certificate. */
async function tokenService(key: string, certificate: X509Certificate) {
  const service = await new FakeRegistry().start();
  service.intercept = ({ url, headers }) => {
    if (headers.authorization !== `Basic ${btoa('ada:secret')}`) return { status: 401 };
    const access = url.searchParams.getAll('scope').map((scope) => {
      const [type, name, actions] = scope.split(':');
      return { type, name, actions: actions.split(',') };
    });
    const claims = {
      iss: 'test',
      aud: url.searchParams.get('service'),
      exp: Math.floor(Date.now() / 1000) + 300,
      access,
    };
    const signed = [{ typ: 'JWT', alg: 'RS256', x5c: [certificate.raw.toString('base64')] }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const token = `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
    return { status: 200, body: JSON.stringify({ token }) };
  };
  return service;
}

test.concurrent('a registry with TLS and tokens accepts the image, once its certificate is trusted', async () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const key = String(privateKey.export({ type: 'pkcs8', format: 'pem' }));
  const cwd = scratch({ 'key.pem': key });
  const certificate = join(cwd, 'certificate.pem');
  const subject = ['-subj', '/CN=registry', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await run('openssl', ['req', '-x509', '-key', 'key.pem', '-out', certificate, ...subject], { cwd });
  const tokens = await tokenService(key, new X509Certificate(readFileSync(certificate)));
  const settings = {
    version: '0.1',
    storage: { inmemory: {} },
    http: { addr: '127.0.0.1:0', tls: { certificate, key: 'key.pem' } },
    auth: { token: { realm: `${tokens.origin}/token`, service: 'test', issuer: 'test', rootcertbundle: certificate } },
  };
  const file = join(scratch({ 'config.yaml': JSON.stringify(settings) }), 'config.yaml');
  const registry = spawn('docker-registry', ['serve', file], { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  registry.stderr.on('data', (text) => (log += text));
  try {
    await eventually(() => expect(log).toMatch(/listening on/));
    const [, host] = /listening on ([\d.:]+)/.exec(log)!;
    const args = ['push', `${host}/shardkit`, '--base', base()];
    const login = dockerConfig({ auths: { [host]: { auth: btoa('ada:secret') } } });
    await expect(image(args, login)).rejects.toThrow('NODE_EXTRA_CA_CERTS');
    expect(tokens.seen).toEqual([]);

    const env = { ...login, NODE_EXTRA_CA_CERTS: certificate };
    const pushed = await image(args, env);
    expect(pushed.outcomes).toEqual(['copied']);
    // Building on a base in the same registry needs a token for two repositories.
    expect((await image(['push', `${host}/again`, '--base', pushed.image], env)).outcomes).toContain(
      'linked from the base',
    );
  } finally {
    registry.kill();
    tokens.stop();
  }
});
