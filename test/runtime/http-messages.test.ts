import fc from 'fast-check';
import { formatRequest, ResponseReader } from '../../lib/runtime/kube/http/messages';
import { bounded, fuzz, huge, mistyped, unlessRefused } from '../support/fuzz';

/** Feeds text in pieces through one buffer that is spoilt after each, as a socket's is. */
function read(text: string, sizes = [Infinity]) {
  const seen = { code: 0, headers: {}, parts: [] as Buffer[] };
  const reader = new ResponseReader({
    head: (code, headers) => Object.assign(seen, { code, headers: Object.fromEntries(headers) }),
    body: (bytes) => seen.parts.push(Buffer.from(bytes)),
  });
  const bytes = Buffer.from(text);
  for (let [at, turn] = [0, 0]; at < bytes.length; turn++) {
    const piece = Buffer.from(bytes.subarray(at, (at += sizes[turn % sizes.length])));
    reader.read(piece);
    piece.fill(0);
  }
  const { complete, reusable, endsWithClose } = reader;
  const { code, headers, parts } = seen;
  return { code, headers, body: Buffer.concat(parts).toString(), complete, reusable, endsWithClose };
}

const OK = 'HTTP/1.1 200 OK\r\n';
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;
const done = { complete: true, reusable: true };

const ANSWERS = [
  { rule: 'a length counts bytes', text: `${OK}Content-Length: 3\r\n\r\né!`, is: { ...done, body: 'é!' } },
  { rule: 'a length may be 0', text: `${OK}content-length:0\r\n\r\n`, is: { ...done, body: '' } },
  {
    rule: 'chunks are joined, without extensions and trailers',
    text: `${CHUNKED}2;x=y\r\n\r\n\r\nA\r\n0123456789\r\n0\r\nDigest: 1\r\n\r\n`,
    is: { ...done, body: '\r\n0123456789' },
  },
  { rule: 'chunks without the last are not whole', text: `${CHUNKED}1\r\na\r\n`, is: { complete: false } },
  { rule: 'a short body is not whole', text: `${OK}Content-Length: 2\r\n\r\na`, is: { complete: false } },
  { rule: '204 has no body', text: 'HTTP/1.1 204\r\n\r\n', is: { ...done, code: 204 } },
  {
    rule: 'an interim answer is passed over',
    text: 'HTTP/1.1 103 Early Hints\r\nLink: a\r\n\r\nHTTP/1.1 409 Conflict\r\nContent-Length: 0\r\n\r\n',
    is: { ...done, code: 409 },
  },
  {
    rule: 'repeated headers are joined',
    text: `${OK}Warning: 299 - "é"\r\nWARNING: 299 - "b"\r\nContent-Length: 0\r\n\r\n`,
    is: { headers: { warning: '299 - "é", 299 - "b"' } },
  },
  {
    rule: 'with no length, only a close ends the body',
    text: `${OK}\r\nabc`,
    is: { body: 'abc', complete: false, endsWithClose: true, reusable: false },
  },
  {
    rule: 'a connection that is to close is not reused',
    text: `${OK}Connection: Close\r\nContent-Length: 0\r\n\r\n`,
    is: { complete: true, reusable: false },
  },
  { rule: 'nor is one of HTTP/1.0', text: 'HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n', is: { reusable: false } },
  {
    rule: 'nor one that says more than it was asked',
    text: `${OK}Content-Length: 1\r\n\r\na${OK}`,
    is: { body: 'a', complete: true, reusable: false },
  },
];

test.each(ANSWERS)('$rule', ({ text, is }) => {
  expect(read(text)).toMatchObject(is);
  expect(read(text, [1])).toMatchObject(is);
});

test.each([
  ['SSH-2.0-OpenSSH\r\n\r\n', 'it has no status line'],
  [`${OK}nameless\r\n\r\n`, 'a header has no name'],
  [`${OK}Content-Length: 1\r\nContent-Length: 2\r\n\r\n`, 'its length is not a number'],
  [`${OK}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n`, 'its length is ambiguous'],
  [`${CHUNKED}-1\r\n`, 'a chunk has no size'],
  [`${CHUNKED}1\r\nab\r\n`, 'a chunk is longer than its size'],
])('%j is refused', (text, why) => expect(() => read(text)).toThrow(`its answer is not HTTP/1.1: ${why}`));

test('a head without an end is refused, and takes little memory', () => {
  expect(() => bounded(() => read(OK + huge('a: b\r\n'), [4096]))).toThrow('the head does not end');
});

fuzz(
  'a damaged answer is refused, or reads the same however it is cut up',
  fc.tuple(
    mistyped(fc.constantFrom(...ANSWERS.map(({ text }) => text))),
    fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
  ),
  ([text, sizes]) => {
    const [whole, cut] = [undefined, sizes].map((sizes) => unlessRefused(() => read(text, sizes), /is not HTTP/));
    expect(cut).toEqual(whole);
  },
);

describe('a request', () => {
  const get = { method: 'GET', path: '/api', headers: {} };

  test('repeats a header with several values, leaves out one with none, and counts bytes', () => {
    const headers = { host: 'a', 'impersonate-group': ['x', 'y'], authorization: undefined };
    expect(formatRequest({ method: 'PUT', path: '/b?c=d', headers, body: 'é' })).toBe(
      'PUT /b?c=d HTTP/1.1\r\nhost: a\r\nimpersonate-group: x\r\nimpersonate-group: y\r\ncontent-length: 2\r\n\r\né',
    );
  });

  test('that writes without a body says so', () => {
    expect(formatRequest({ ...get, method: 'POST' })).toBe('POST /api HTTP/1.1\r\ncontent-length: 0\r\n\r\n');
  });

  test.each(['/a b', '/a\r\nb: c', '/a\n', '/é', ''])('to %j is refused', (path) => {
    expect(() => formatRequest({ ...get, path })).toThrow('must be escaped');
  });

  test.each(['secret\r\nimpersonate-user: root', 'secret\n', 'secret\0'])('with %j is refused unquoted', (value) => {
    expect(() => formatRequest({ ...get, headers: { authorization: value } })).toThrow(
      /^the header "authorization" cannot be sent$/,
    );
  });
});
