import { credentialsFor } from '../../lib/image/registry/credentials';
import { useScratch } from '../support/image/scratch';

const scratch = useScratch();
const HOST = 'registry.example.com';
const auth = btoa('ada:secret');
const ADA = { kind: 'password', username: 'ada', password: 'secret' };

const helpers = scratch({
  'docker-credential-echo': '#!/bin/sh\nread -r server; echo "{\\"Username\\":\\"$1\\",\\"Secret\\":\\"$server\\"}"',
  'docker-credential-token': `#!/bin/sh\necho '{"Username":"<token>","Secret":"refresh"}'`,
  'docker-credential-empty': '#!/bin/sh\necho credentials not found in native keychain; exit 1',
  'docker-credential-locked': '#!/bin/sh\necho the keychain is locked >&2; exit 1',
});

function lookUp(config: object | string | Buffer, registry = HOST) {
  const content = typeof config === 'string' || Buffer.isBuffer(config) ? config : JSON.stringify(config);
  return credentialsFor(registry, { HOME: scratch({ '.docker/config.json': content }), PATH: helpers });
}

test.each([
  { rule: 'reads a stored login', config: { auths: { [HOST]: { auth } } }, found: ADA },
  { rule: 'reads a login stored under a URL', config: { auths: { [`https://${HOST}/v2/`]: { auth } } }, found: ADA },
  {
    rule: 'reads separate username and password fields',
    config: { auths: { [HOST]: { username: 'ada', password: 'secret' } } },
    found: ADA,
  },
  { rule: 'ignores a login for another port', config: { auths: { [`${HOST}:5000`]: { auth } } }, found: undefined },
  {
    rule: 'ignores a login for a longer host name',
    config: { auths: { [`${HOST}.example`]: { auth } } },
    found: undefined,
  },
  { rule: 'treats an empty file as no login', config: '', found: undefined },
  {
    rule: "prefers the registry's helper to the store and the file",
    config: { credHelpers: { [HOST]: 'echo' }, credsStore: 'locked', auths: { [HOST]: { auth } } },
    found: { kind: 'password', username: 'get', password: HOST },
  },
  {
    rule: "recognises a helper's identity token",
    config: { credsStore: 'token' },
    found: { kind: 'refresh', token: 'refresh' },
  },
  {
    rule: 'falls back to the file when the helper has no login',
    config: { credsStore: 'empty', auths: { [HOST]: { auth } } },
    found: ADA,
  },
])('$rule', async ({ config, found }) => {
  expect(await lookUp(config)).toEqual(found);
});

test('finds Docker Hub under the name that docker login gives it', async () => {
  const server = 'https://index.docker.io/v1/';
  expect(await lookUp({ auths: { [server]: { auth } } }, 'docker.io')).toEqual(ADA);
  expect(await lookUp({ credsStore: 'echo' }, 'docker.io')).toMatchObject({ password: server });
});

const saved = `\ufeff${JSON.stringify({ auths: { [HOST]: { auth } } }, null, 2).replaceAll('\n', '\r\n')}`;
test.each([
  ['UTF-8 with a byte order mark', Buffer.from(saved)],
  ['UTF-16', Buffer.from(saved, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(saved, 'utf16le').swap16()],
])('reads a config saved as %s', async (_, bytes) => {
  expect(await lookUp(bytes)).toEqual(ADA);
});

test.each([
  [{ credsStore: 'absent' }, 'docker-credential-absent, which is not on the PATH'],
  [{ credsStore: 'locked' }, `gave no credentials for ${HOST}: the keychain is locked`],
  [{ credsStore: '../echo' }, "is not a helper's name"],
])('reports the failing helper of %j', async (config, message) => {
  await expect(lookUp(config)).rejects.toThrow(message);
});

test('reports a broken config without quoting its contents', async () => {
  const { message } = (await lookUp(`{"auths": hunter2}`).catch((error) => error)) as Error;
  expect(message).toMatch(/config\.json is not a valid Docker config/);
  expect(message).not.toContain('hunter2');
});
