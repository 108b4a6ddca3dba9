// The wire formats, against other people's readers and writers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { parse as parseProto } from 'protobufjs';
import { parseWatchEvent } from '../../lib/runtime/cache/watch-event';
import * as pb from '../../lib/runtime/grpc/protobuf';
import { Transport } from '../../lib/runtime/kube/transport';
import { bounded, fuzz, huge, soup, unlessRefused } from '../support/fuzz';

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

describe('protobuf', () => {
  const Theirs = parseProto(`syntax = "proto3";
    message Part { string name = 1; }
    message Whole {
      string text = 1; bytes data = 2; bool flag = 3; int64 count = 4; double share = 5; fixed64 time = 16;
      repeated Part parts = 17; map<string, string> labels = 536870911; float unknown = 6; repeated int32 packed = 7;
    }`).root.lookupType('Whole');
  const Ours = pb.message({
    text: [1, pb.string],
    data: [2, pb.bytes],
    flag: [3, pb.bool],
    count: [4, pb.int],
    share: [5, pb.double],
    time: [16, pb.fixed64],
    parts: [17, pb.repeated(pb.message({ name: [1, pb.string] }))],
    labels: [536_870_911, pb.stringMap],
  });
  const text = fc.string({ unit: 'grapheme', maxLength: 50, size: 'max' });
  const messages = fc.record({
    text,
    data: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    flag: fc.boolean(),
    count: fc.maxSafeInteger(),
    share: fc.double(),
    time: fc.bigInt(0n, 2n ** 64n - 1n),
    parts: fc.array(fc.record({ name: text }), { maxLength: 2 }),
    labels: fc.dictionary(fc.stringMatching(/^[a-z]{0,3}$/), text, { maxKeys: 2 }),
  });
  const theirBytes = (message) => {
    const more = { time: String(message.time), unknown: 0.5, packed: [1, -1] };
    return Buffer.from(Theirs.encode(Theirs.fromObject({ ...message, ...more })).finish());
  };

  fuzz('we read what protobufjs writes, and it reads what we write', messages, (message) => {
    expect(Ours.decode(theirBytes(message))).toEqual(message);
    const { count, time, unknown, packed, ...rest } = Theirs.toObject(Theirs.decode(Ours.encode(message)), {
      longs: String,
      defaults: true,
    });
    expect({ ...rest, count: Number(count), time: BigInt(time) }).toEqual(message);
  });

  const damaged = fc.tuple(messages, fc.nat(), fc.uint8Array(), fc.nat()).map(([message, place, junk, skip]) => {
    const bytes = theirBytes(message);
    return Buffer.concat([bytes.subarray(0, place % bytes.length), junk, bytes.subarray(skip % (bytes.length + 1))]);
  });
  fuzz('a damaged message is refused, or is one that we could have written', damaged, (bytes) => {
    const read = unlessRefused(() => Ours.decode(bytes), /^malformed protobuf message at byte \d+$/);
    if (read && Number.isSafeInteger(read.count)) expect(Ours.decode(Ours.encode(read))).toEqual(read);
  });

  test('a huge number is refused', () => {
    expect(() => bounded(() => Ours.decode(Buffer.alloc(400_000, 255)))).toThrow('malformed');
  });
});
