import { GAME_MANAGER } from '../../lib/api/platform/game-manager';
import { parseFlags, UsageError } from '../../lib/bin/manager/flags';
import { leaseTimingOf, managerFlags } from '../../lib/bin/manager/manager-flags';

const parse = (line: string) => parseFlags(managerFlags(GAME_MANAGER), line.split(' ').filter(Boolean));

test.each([
  ['', { 'leader-elect': false, 'metrics-bind-address': { port: 8080 }, 'sync-period': 36e6, 'api-server-qps': 0 }],
  ['-leader-elect --namespace games', { 'leader-elect': true, namespace: 'games' }],
  ['--leader-elect -leader-elect=F', { 'leader-elect': false }],
  ['-sync-period 1h30m0.5s', { 'sync-period': 5_400_500 }],
  ['--otel-collector-token=a=b==', { 'otel-collector-token': 'a=b==' }],
  ['--metrics-bind-address=0', { 'metrics-bind-address': undefined }],
  ['--metrics-bind-address [::1]:9', { 'metrics-bind-address': { host: '::1', port: 9 } }],
  ['--webhook-port=127.0.0.1:0', { 'webhook-port': { host: '127.0.0.1', port: 0 } }],
])('reads "%s"', (line, values) => expect(parse(line)).toMatchObject(values));

test.each([
  ['--nope', 'unknown flag --nope; --help lists the flags'],
  ['--constructor', 'unknown flag --constructor'],
  ['--namespace', '--namespace needs a value'],
  ['--leader-elect false', 'unexpected argument "false"; a boolean takes its value as --flag=false'],
  ['--sync-period=10', '--sync-period must be a duration such as 30s or 1h30m, got "10"'],
  ['--log-format=xml', '--log-format must be one of json, console, got "xml"'],
  ['--otel-sampling-rate=1.5', 'must be a number from 0 to 1'],
  ['--webhook-port=70000', 'must be PORT, :PORT or HOST:PORT'],
  ['--leader-elect-renew-deadline=15s', 'must be longer than --leader-elect-renew-deadline'],
])('refuses "%s"', (line, message) => {
  expect(() => leaseTimingOf(parse(line))).toThrow(UsageError);
  expect(() => leaseTimingOf(parse(line))).toThrow(message);
});
