import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { problemsOf, readFiles, readManifests } from '../../lib/cli/manifests';
import { exampleApps, EXAMPLES } from '../support/examples';
import { useScratch } from '../support/image/scratch';
import { shardkit } from '../support/shardkit';

jest.setTimeout(120_000);

const scratch = useScratch();
const valid = readFileSync(join(__dirname, '../support/manifest-files/survival.yaml'), 'utf8');
const stdin = (...chunks: (string | Buffer)[]) => Readable.from(chunks);

test('prints each error with its file and line, and fails', async () => {
  const faulty = valid.replace("'TRUE'", 'TRUE').replace('readinessProbe', '"readines\\e[2JProbe"');
  const cwd = scratch({ 'games/a.yaml': faulty, 'games/b.yml': 'kind: A\nspec:\n\tx: 1' });
  const { code, stdout } = await shardkit(['validate', 'games'], { cwd });
  expect(code).toBe(1);
  expect(stdout.split('\n')).toEqual([
    expect.stringMatching(
      /^games\/a.yaml:64: error: GameServerSet\/survival: spec\.\S+\.env\[0]\.value: must be a string/,
    ),
    expect.stringMatching(/^games\/a.yaml:75: error: .*readines\\u001b\[2JProbe/),
    'games/b.yml:3: error: is indented with a tab, which YAML forbids; use spaces',
    'Checked 1 object in 2 files (1 of other kinds passed by): 3 errors, 0 warnings',
    '',
  ]);
});

test('lets an unknown pod field pass when asked, unless strict, and reports as JSON', async () => {
  const input = valid.replace('enableServiceLinks', 'fieldOfTomorrow');
  const call = (...flags: string[]) =>
    shardkit(['validate', '-o', 'json', '--allow-unknown-fields', ...flags, '-'], { input });
  const [lenient, strict] = await Promise.all([call(), call('--strict')]);
  expect([lenient.code, strict.code]).toEqual([0, 1]);
  expect(JSON.parse(lenient.stdout)).toEqual({
    ...{ valid: true, files: 1, checked: 1, skipped: 1, errors: 0, warnings: 1 },
    problems: [
      {
        ...{
          severity: 'warning',
          file: '<stdin>',
          line: 53,
          kind: 'GameServerSet',
          namespace: 'games',
          name: 'survival',
        },
        path: 'spec.gameServerTemplate.spec.fieldOfTomorrow',
        message: expect.stringContaining('is not a known field'),
      },
    ],
  });
});

test('a missing file is a usage error, and empty input is a failure', async () => {
  expect(await Promise.all([shardkit(['validate', 'absent.yaml']), shardkit(['validate', '-'])])).toMatchObject([
    { code: 2, stderr: 'error: absent.yaml: no such file or folder\n' },
    { code: 1, stderr: 'error: no Kubernetes object in -\n' },
  ]);
});

test.each(EXAMPLES)('the example %s is valid', async (name) => {
  for (const app of exampleApps(name)) {
    const manifests = await readManifests(['-'], stdin(app.synthYaml()));
    expect([manifests.length > 0, problemsOf(manifests)]).toEqual([true, []]);
  }
});

test.each<[string, Buffer]>([
  ['a byte-order mark', Buffer.from(`\ufeff${valid}`)],
  ['CRLF', Buffer.from(valid.replaceAll('\n', '\r\n'))],
  ['UTF-16', Buffer.from(`\ufeff${valid}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${valid}`, 'utf16le').swap16()],
])('a file with %s reads the same', async (_, bytes) => {
  const read = async (content: string | Buffer) =>
    (await readManifests([scratch({ 'a.yaml': content })], stdin())).map((one) => [
      one.object,
      one.lineOf(['metadata']),
    ]);
  expect(await read(bytes)).toEqual(await read(valid));
});

test("reads a folder's manifests once each, in name order, and skips other files", async () => {
  const object = (name: string) => JSON.stringify({ apiVersion: 'v1', kind: 'A', metadata: { name } });
  const folder = scratch({
    'b.json': object('b'),
    'a/deep.YAML': object('a'),
    '.git/c.yaml': object('hidden'),
    'node_modules/d.yaml': object('dependency'),
    'notes.txt': object('text'),
    'values.yaml': 'replicas: 3',
  });
  symlinkSync(folder, join(folder, 'loop'));
  const { manifests, problems } = await readFiles([folder, join(folder, 'b.json')], stdin());
  expect([manifests.map(({ object }) => object.metadata?.name), problems]).toEqual([['a', 'b'], []]);
});

test('endless input is refused', async () => {
  const chunk = Buffer.alloc(2 ** 20, '#');
  const endless = new Readable({ read: () => endless.push(chunk) });
  await expect(readFiles(['-'], endless)).rejects.toThrow('<stdin>: is larger than 64 MiB');
});
