import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { imageInputsFor } from '../../lib/image/inputs';
import { pushImage } from '../../lib/image/push';
import { saveImage } from '../../lib/image/save';
import { tar } from '../../lib/image/tar';
import { type Answer, digestOf, FakeRegistry, type Seen } from '../support/image/fake-registry';
import { useScratch } from '../support/image/scratch';

const scratch = useScratch();
const code = tar([{ path: 'opt/shardkit/game-manager.js', data: Buffer.from('// code') }]);
const AMD64 = { os: 'linux', architecture: 'amd64' };
const PASSWORD = `Basic ${btoa('ada:pass:word')}`;
const INDEX = 'application/vnd.docker.distribution.manifest.list.v2+json';

let source: FakeRegistry, target: FakeRegistry, other: FakeRegistry;
beforeEach(async () => {
  [source, target, other] = await Promise.all([1, 2, 3].map(() => new FakeRegistry().start()));
  source.addImage(AMD64, 'base');
});
afterEach(() => [source, target, other].forEach((registry) => registry.stop()));

function job(auths: object = {}) {
  const env = { DOCKER_CONFIG: scratch({ 'config.json': JSON.stringify({ auths }) }) };
  return { name: `${target.host}/games/shardkit:v1`, inputs: imageInputsFor(`${source.host}/node:base`, code), env };
}
const loggedIn = (registry = target) => job({ [registry.host]: { auth: btoa('ada:pass:word') } });
const challenge = (header: string): Answer => ({ status: 401, headers: { 'www-authenticate': header } });
const askPassword = ({ headers }: Seen) =>
  headers.authorization === PASSWORD ? undefined : challenge('Basic realm=x');
const redirect = (location: string): Answer => ({ status: 307, headers: { location } });
const isUpload = ({ method, url }: Seen) => method === 'PUT' && url.pathname.includes('/uploads/');
const credentialsSeenBy = ({ seen }: FakeRegistry) => seen.flatMap(({ headers }) => headers.authorization ?? []);

describe('the image', () => {
  test('is the base with one more layer, in OCI media types', async () => {
    const { digest, image, platforms } = await pushImage(job());

    expect({ digest, image, platforms }).toEqual({
      digest: digestOf(target.manifests.get('v1')!),
      image: `${target.host}/games/shardkit:v1`,
      platforms: ['linux/amd64'],
    });
    const { layers, config } = target.json('v1');
    expect(layers.map((layer: any) => layer.mediaType)).toEqual(
      Array(2).fill('application/vnd.oci.image.layer.v1.tar+gzip'),
    );
    expect(gunzipSync(target.blobs.get(layers[1].digest)!).equals(code)).toBe(true);
    expect(target.json(config.digest)).toMatchObject({
      config: { Env: ['PATH=/bin'] },
      rootfs: { diff_ids: [layers[0].digest, digestOf(code)] },
      history: [{ created_by: 'base' }, { created_by: 'shardkit' }],
    });
  });

  test("has each of the base's Linux platforms, and neither its attestations nor Windows", async () => {
    const platforms = [
      AMD64,
      { os: 'unknown', architecture: 'unknown' },
      { os: 'linux', architecture: 'arm64', variant: 'v8' },
      { os: 'windows', architecture: 'amd64' },
    ];
    source.addManifest({ mediaType: INDEX, manifests: platforms.map((each) => source.addImage(each)) }, 'base');

    expect((await pushImage(job())).platforms).toEqual(['linux/amd64', 'linux/arm64/v8']);
    const { manifests } = target.json('v1');
    expect(manifests.map(({ digest }: any) => target.json(target.json(digest).config.digest).architecture)).toEqual([
      'amd64',
      'arm64',
    ]);
    // Two base layers, two configurations, and the code once.
    expect(target.seen.filter(isUpload)).toHaveLength(5);
  });

  test('is not written again, nor its base layers read, by a second push', async () => {
    const first = await pushImage(job());
    source.seen.length = target.seen.length = 0;

    expect(await pushImage(job())).toEqual(first);
    expect(new Set(target.seen.map(({ method }) => method))).toEqual(new Set(['HEAD']));
    expect(source.seen.filter(({ url }) => url.pathname.endsWith(digestOf(JSON.stringify(AMD64))))).toEqual([]);
  });
});

describe('logging in', () => {
  test('exchanges the password for one token, and for another when that one expires', async () => {
    let valid = 1;
    other.intercept = ({ headers }) =>
      headers.authorization === PASSWORD ? { status: 200, body: `{"token":"t${valid}"}` } : { status: 401 };
    target.intercept = ({ headers, url }) => {
      if (url.pathname.includes('/manifests/')) valid = 2;
      if (headers.authorization === `Bearer t${valid}`) return undefined;
      return challenge(`Bearer realm="${other.origin}/token",service="test",scope="repository:a:pull,push"`);
    };
    await pushImage(loggedIn());

    const asked = { service: 'test', scope: 'repository:games/shardkit:pull,push' };
    expect(other.seen.map(({ url }) => Object.fromEntries(url.searchParams))).toEqual([asked, asked]);
    expect(credentialsSeenBy(target)).not.toContain(PASSWORD);
    expect(credentialsSeenBy(source)).toEqual([]);
  });

  test('posts an identity token as a refresh token', async () => {
    other.intercept = () => ({ status: 200, body: '{"access_token":"t"}' });
    target.intercept = ({ headers }) =>
      headers.authorization === 'Bearer t' ? undefined : challenge(`Bearer realm="${other.origin}/token"`);
    await pushImage(job({ [target.host]: { identitytoken: 'refresh me' } }));

    const form = Object.fromEntries(new URLSearchParams(String(other.seen[0]!.body)));
    expect(form).toMatchObject({ grant_type: 'refresh_token', refresh_token: 'refresh me' });
  });

  test('explains how to log in when no login is stored', async () => {
    target.intercept = askPassword;
    await expect(pushImage(job())).rejects.toThrow(`no login is stored: run "docker login ${target.host}"`);
  });
});

describe('credentials are not sent to another host', () => {
  test('when a download is redirected', async () => {
    other.intercept = (request) => source.answer(request);
    source.intercept = (request) =>
      askPassword(request) ??
      (request.url.pathname.includes('/blobs/') ? redirect(other.origin + request.url.pathname) : undefined);
    await pushImage(loggedIn(source));

    expect(other.seen).toHaveLength(2);
    expect(credentialsSeenBy(other)).toEqual([]);
  });

  test('when an upload goes to a signed URL on another host', async () => {
    target.intercept = (request) =>
      askPassword(request) ??
      (request.method === 'POST'
        ? { status: 202, headers: { location: `${other.origin}/blobs/uploads/1?sig=a%20b~` } }
        : undefined);
    await pushImage(loggedIn());

    expect(other.seen.map(({ url }) => url.search.split('&')[0])).toEqual(Array(3).fill('?sig=a%20b~'));
    expect(credentialsSeenBy(other)).toEqual([]);
  });

  test('when the host that we are redirected to asks for a login', async () => {
    source.intercept = ({ url }) => redirect(other.origin + url.pathname);
    other.intercept = () => challenge(`Bearer realm="${other.origin}/token"`);

    await expect(pushImage(loggedIn(source))).rejects.toThrow(`${other.host} answered 401`);
    expect(other.seen).toHaveLength(1);
    expect(credentialsSeenBy(other)).toEqual([]);
  });

  test('when the token service redirects a refresh token', async () => {
    target.intercept = ({ url }) =>
      url.pathname === '/token'
        ? redirect(`${other.origin}/token`)
        : challenge(`Bearer realm="${target.origin}/token"`);

    await expect(pushImage(job({ [target.host]: { identitytoken: 'secret' } }))).rejects.toThrow('not sent on');
    expect(other.seen).toEqual([]);
  });
});

describe('a registry that misbehaves', () => {
  test.each<[string, Answer | 'hang up']>([
    ['is unavailable', { status: 503 }],
    ['limits the rate', { status: 429, headers: { 'retry-after': '0' } }],
    ['hangs up', 'hang up'],
  ])('is retried when it %s', async (_, answer) => {
    let failures = 1;
    target.intercept = (request) => (isUpload(request) && failures-- > 0 ? answer : undefined);
    await pushImage(job());
    expect([target.seen.filter(isUpload).length, target.blobs.size]).toEqual([4, 3]);
  });

  test('is not retried when its Retry-After is an hour', async () => {
    source.intercept = () => ({ status: 429, headers: { 'retry-after': '3600' } });
    await expect(pushImage(job())).rejects.toThrow('answered 429');
    expect(source.seen).toHaveLength(1);
  });

  test('has its error message shown, and no tag is written', async () => {
    const body = JSON.stringify({ errors: [{ code: 'DENIED', message: 'quota exceeded' }] });
    target.intercept = (request) => (isUpload(request) ? { status: 413, body } : undefined);
    await expect(pushImage(job())).rejects.toThrow(/cannot push to .*games\/shardkit: .* 413 \(quota exceeded\)/);
    expect(target.manifests.size).toBe(0);
  });

  test('cannot substitute a layer, and an earlier archive is kept', async () => {
    const layer = JSON.stringify(AMD64);
    source.blobs.set(digestOf(layer), Buffer.from(layer.toUpperCase()));
    const folder = scratch({ 'image.tar': 'earlier' });

    await expect(pushImage(job())).rejects.toThrow('does not have that digest');
    await expect(saveImage(join(folder, 'image.tar'), job())).rejects.toThrow('does not have that digest');
    expect(target.manifests.size).toBe(0);
    expect(readdirSync(folder)).toEqual(['image.tar']);
    expect(readFileSync(join(folder, 'image.tar'), 'utf8')).toBe('earlier');
  });

  test('cannot substitute a manifest under a pinned digest', async () => {
    const pinned = digestOf('another manifest');
    source.manifests.set(pinned, source.manifests.get('base')!);
    const inputs = imageInputsFor(`${source.host}/node@${pinned}`, code);
    await expect(pushImage({ ...job(), inputs })).rejects.toThrow('does not have that digest');
  });

  test.each<[string, (request: Seen) => Answer, string]>([
    ['has no such base', () => ({ status: 404 }), 'check the name and tag'],
    ['serves a web page', () => ({ status: 200, body: '<html>' }), 'is not an OCI or Docker v2 image'],
    ['serves an empty index', () => ({ status: 200, body: '{"manifests":[]}' }), 'has no image for Linux'],
    ['sends a huge manifest', () => ({ status: 200, body: Buffer.alloc(5 << 20) }), 'sent more than'],
    ['redirects in a circle', ({ url }) => redirect(url.href), 'redirects more than'],
  ])('causes a clear error when it %s', async (_, intercept, message) => {
    source.intercept = intercept;
    await expect(pushImage(job())).rejects.toThrow(message);
  });
});
