import { LIMITS } from '../../../lib/hub/server/limits';
import { eventually } from '../../support/eventually';
import { type HubClient, type MockAgent, never, serverView, startHub, type TestHub } from '../../support/hub';

jest.setTimeout(30_000);

let hub: TestHub;
let viewer: HubClient;
let eu: MockAgent;
const SERVER = 'servers/eu/games/arena-0';

beforeAll(async () => {
  hub = await startHub({ assets: new Map() });
  viewer = hub.client('viewer');
});
beforeEach(async () => {
  eu = await hub.agent('eu', { servers: [serverView('arena-0')] });
});
afterAll(() => hub.close());

test("a followed log is sent as data, and the agent's query is cancelled when the client disconnects", async () => {
  let write!: (lines: string[]) => Promise<void>;
  eu.script.logs = (_query, lines) => {
    write = lines;
    return never();
  };
  const log = await viewer.stream(`${SERVER}/logs?follow=true&tailLines=5&container=game`);
  await eventually(() =>
    expect(eu.queries).toMatchObject([{ server: 'arena-0', follow: true, tailLines: 5, container: 'game' }]),
  );
  const lines = ['<b>bold</b>', '\n\nevent: end\ndata: {}\n\n'];
  await write(lines);
  await log.first('lines');
  expect(log.events).toMatchObject([{ event: 'lines', data: { lines } }]);
  log.close();
  await eventually(() => eu.cancelled.length === 1);
});

test('a client that stops reading a busy log is disconnected', async () => {
  eu.script.logs = async (_query, lines) => {
    while (eu.cancelled.length === 0)
      await lines(Array(100).fill('x'.repeat(8000))).then(() => new Promise(setImmediate));
  };
  const log = await viewer.stream(`${SERVER}/logs?follow=true`);
  log.response.pause();
  await eventually(() => eu.cancelled.length === 1);
  log.response.resume();
  await log.ended;
  expect((await viewer.get('clusters/eu')).body.state).toBe('live');
});

test('a followed log ends with an error when its agent disconnects', async () => {
  const log = await viewer.stream(`${SERVER}/logs?follow=true`);
  await log.first('lines');
  await eu.disconnect();
  expect((await log.first('end')).error).toMatchObject({
    code: 'Unavailable',
    message: expect.stringMatching(/was lost/),
  });
});

test("a caller's concurrent log reads are limited", async () => {
  let finish!: (result: object) => void;
  const finished = new Promise<object>((resolve) => {
    finish = resolve;
  });
  eu.script.logs = () => finished;
  const reads = Array.from({ length: LIMITS.logReadsPerCaller }, () => viewer.get(`${SERVER}/logs`));
  await eventually(() => eu.queries.length === reads.length);
  expect((await viewer.get(`${SERVER}/logs`)).body.message).toMatch(/is reading 4 logs, which is the limit/);
  finish({});
  expect((await Promise.all(reads)).map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  expect((await viewer.get(`${SERVER}/logs`)).status).toBe(200);
});
