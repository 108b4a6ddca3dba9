// The wire formats, against other people's readers and writers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { parseWatchEvent } from '../../lib/runtime/cache/watch-event';
import { Transport } from '../../lib/runtime/kube/transport';
import { bounded, fuzz, huge, soup } from '../support/fuzz';

describe('a watch', () => {
  const text = soup('"managedFields":', '[{', '}]', '"operation":"Apply"', '"}]}}}', '\u2028');
  const entry = fc.record({
    manager: text,
    operation: fc.constantFrom('Update', 'Update', 'Apply'),
    fieldsV1: fc.dictionary(text, fc.constantFrom({}, [{}]), { maxKeys: 2 }),
  });
  const metadata = fc.record(
    {
      name: text,
      managedFields: fc.array(entry, { maxLength: 2 }),
      annotations: fc.dictionary(text, text, { maxKeys: 2 }),
    },
    { requiredKeys: [] },
  );
  // A template has metadata too, and may come before the object's own.
  const object = fc
    .tuple(metadata, metadata, fc.boolean())
    .map(([metadata, inner, first]) => (first ? { metadata, spec: { inner } } : { spec: { inner }, metadata }));
  const lines = object.map((object) => JSON.stringify({ type: 'MODIFIED', object }));

  fuzz('an event is what JSON.parse makes of it, but for managedFields that nobody applied', lines, (line) => {
    const [ours, whole] = [parseWatchEvent(line), JSON.parse(line)];
    const { metadata } = whole.object;
    const isApplied = metadata.managedFields?.some(({ operation }) => operation === 'Apply');
    if (!isApplied && !(ours.object.metadata as any).managedFields) delete metadata.managedFields;
    expect(JSON.stringify(ours)).toBe(JSON.stringify(whole));
  });

  // Each write is a chunk of its own, however the packets fall.
  let chunks: Buffer[] = [];
  const server = createServer((_, response) => {
    for (const chunk of chunks) response.write(chunk);
    response.end();
  });
  let transport: Transport;
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const connection = { server: `http://127.0.0.1:${(server.address() as any).port}`, credentials: async () => ({}) };
    transport = new Transport(connection, { fieldManager: 'fuzz' });
  });
  afterAll(() => {
    transport.close();
    server.close();
  });
  async function received(sent: Buffer[]) {
    chunks = sent;
    const seen: string[] = [];
    await transport.stream('/', { silenceMs: 60_000, signal: new AbortController().signal }, (line) => seen.push(line));
    return seen;
  }

  const stream = fc.tuple(
    fc.array(lines, { maxLength: 3 }),
    fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
    fc.nat(),
  );
  fuzz(
    'its whole lines arrive however it is chunked, and one that is cut short never does',
    stream,
    async ([lines, sizes, lost]) => {
      const all = Buffer.from(lines.map((line) => `${line}\n`).join(''));
      const bytes = all.subarray(0, all.length - (lost % 2 ? lost % (all.length + 1) : 0));
      const pieces: Buffer[] = [];
      for (let at = 0; at < bytes.length;) pieces.push(bytes.subarray(at, (at += sizes[pieces.length % sizes.length])));
      expect(await received(pieces)).toEqual(lines.slice(0, bytes.filter((byte) => byte === 10).length));
    },
    { cost: 5 },
  );

  test('a huge event of half-made marks is parsed', () => {
    const object = { spec: huge('"managedFields":[{'), metadata: {} };
    expect(bounded(() => parseWatchEvent(JSON.stringify({ object }))).object).toEqual(object);
  });
});
