import { createLogger } from '../../lib/runtime/log';
import { Metrics } from '../../lib/runtime/metrics';
import { recordedLog } from '../support/recorded-log';

test('a log line is one JSON object, and no field replaces its time, level or message', () => {
  const { log, lines } = recordedLog();
  const loop: any = {};
  loop.self = loop;
  log.debug('Hidden');
  log
    .child({ logger: 'sets', key: 'old' })
    .error('Failed', { key: 'a\nb', msg: 'other', level: 1, error: new Error('boom') });
  log.warn('Odd', { loop });
  const time = expect.stringMatching(/^\d{4}-.*\.\d{3}Z$/);
  const stacktrace = expect.stringContaining('at ');
  expect(lines).toEqual([
    {
      time,
      level: 'ERROR',
      severity_number: 17,
      msg: 'Failed',
      logger: 'sets',
      key: 'a\nb',
      error: 'boom',
      stacktrace,
    },
    { time, level: 'WARN', severity_number: 13, msg: 'Odd', loop: { self: '[Circular]' } },
  ]);
});

test("a console line keeps a user's text on that line", () => {
  let written = '';
  createLogger({ format: 'console', write: (line) => (written += line) }).info('Scaled', { key: 'a\nb', to: 3 });
  expect(written).toMatch(/^\S+ INFO {2}Scaled key="a\\nb" to=3\n$/);
});

test('collected metrics are read afresh at each scrape, on the leader alone', async () => {
  const metrics = new Metrics();
  let states = ['Ready', 'Ready', 'a"b'];
  metrics.collect({ name: 'servers', help: 'Servers.', labels: ['state'] }, () =>
    states.map((state) => ({ labels: { state }, value: 1 })),
  );
  metrics.collect({ name: 'servers_unknown', help: 'Has no sample.' }, () => []);
  const samples = async () => (await metrics.render()).split('\n').filter((line) => line.startsWith('servers'));
  expect(await samples()).toEqual([]);
  metrics.leading = true;
  expect(await samples()).toEqual(['servers{state="Ready"} 2', 'servers{state="a\\"b"} 1']);
  states = ['Crash'];
  expect(await samples()).toEqual(['servers{state="Crash"} 1']);
});
