import { formatReference, parseReference } from '../../lib/support/image-reference';

const DIGEST = `sha256:${'a'.repeat(64)}`;

test.each([
  ['node', 'docker.io/library/node'],
  ['node:24-slim', 'docker.io/library/node:24-slim'],
  ['studio/arena', 'docker.io/studio/arena'],
  ['index.docker.io/node', 'docker.io/library/node'],
  ['localhost/arena', 'localhost/arena'],
  ['registry:5000/a/b:1', 'registry:5000/a/b:1'],
  ['[::1]:5000/arena', '[::1]:5000/arena'],
  [`GHCR.io/a/b:1@${DIGEST}`, `ghcr.io/a/b:1@${DIGEST}`],
])('%s means %s', (text, full) => {
  expect(formatReference(parseReference(text))).toBe(full);
});

test.each([
  ['', 'give one such as'],
  ['https://ghcr.io/a', 'leave out the scheme'],
  ['ghcr.io/Studio/a', 'lower-case'],
  ['ghcr.io/a/../b', 'lower-case'],
  ['ghcr.io/a/', 'lower-case'],
  ['ghcr.io:99999/a', 'host name'],
  ['node:', 'a tag is'],
  ['node@sha256:abc', 'a digest is'],
  ['a'.repeat(256), '255 characters'],
])('%j is refused', (text, remedy) => {
  expect(() => parseReference(text)).toThrow(remedy);
});
