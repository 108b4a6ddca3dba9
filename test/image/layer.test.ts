import { gunzipSync } from 'node:zlib';
import { imageInputsFor } from '../../lib/image/inputs';
import { compress, sha256 } from '../../lib/image/layer';
import { tar } from '../../lib/image/tar';

const files = [
  { path: 'opt/shardkit/a.js', data: Buffer.from(Array.from({ length: 5000 }, (_, n) => n * n).join()) },
  { path: 'opt/shardkit/b.js', data: Buffer.from('b') },
];

test('a layer does not depend on the order of its files', () => {
  expect(tar(files.toReversed()).equals(tar(files))).toBe(true);
});

test('a layer is the same bytes on every machine and release of Node', () => {
  const packed = compress(tar(files));
  expect(gunzipSync(packed).equals(tar(files))).toBe(true);
  expect(sha256(packed)).toMatchInlineSnapshot(`"c365002ce4a7d8f618b421e53963fd13fdfaa3a99203105470308742655f8a41"`);
});

test("the tag changes with the code and the base, but not with the base's spelling", () => {
  const tag = (base: string, code = tar(files)) => imageInputsFor(base, code).tag;
  expect(tag('node:24')).toBe(tag('docker.io/library/node:24'));
  expect(tag('node:24')).not.toBe(tag('node:22'));
  expect(tag('node:24')).not.toBe(tag('node:24', tar(files.slice(1))));
});
