import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readBundle } from '../../lib/image/bundles';
import { projectRoot, run } from '../support/commands';

const folder = join(projectRoot, 'build', 'bundles');

/** The text of each file that a process has loaded by the time it prints its usage, in the order of loading. */
async function loadedAtStart(entry: string) {
  const script = `process.on('exit', () => console.log(JSON.stringify(Object.keys(require.cache))));
    require(process.argv[1]);`;
  const output = await run(process.execPath, ['-e', script, join(folder, `${entry}.js`), '--help']);
  const paths: string[] = JSON.parse(output.trim().split('\n').at(-1)!);
  return paths.map((path) => readFileSync(path, 'utf8'));
}

test.each([
  { entry: 'game-manager', library: '@peculiar/x509', text: 'createSelfSigned({serialNumber' },
  { entry: 'workload-manager', library: '@peculiar/x509', text: 'createSelfSigned({serialNumber' },
  { entry: 'daemon', library: 'gamedig', text: 'Source Engine Query' },
])('$entry sets its heap flags first, and does not load $library at start-up', async ({ entry, text }) => {
  const loaded = await loadedAtStart(entry);
  const heapFlags = loaded.findLastIndex((source) => source.includes('setFlagsFromString'));
  expect(heapFlags).toBeGreaterThan(0);
  // Only the entry and the bundler's small runtime may come earlier.
  expect(loaded.slice(1, heapFlags + 1).join('').length).toBeLessThan(5000);
  expect(loaded.some((source) => source.includes(text))).toBe(false);
  expect(readBundle(entry).includes(text)).toBe(true);
});

test('gamedig names no encoding whose tables scripts/bundle.mjs leaves out', () => {
  const protocols = join(projectRoot, 'node_modules', 'gamedig', 'protocols');
  const source = readdirSync(protocols)
    .map((name) => readFileSync(join(protocols, name), 'utf8'))
    .join('');
  const encodings = new Set([...source.matchAll(/encoding(?: =|:) '([^']+)'/g)].map(([, name]) => name));
  expect([...encodings].sort()).toEqual(['latin1', 'ucs2', 'utf8', 'win1252']);
});
