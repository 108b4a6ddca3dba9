import { Duration } from 'cdk8s';
import { arena } from './charts';

const players = { command: ['count'] };

test.each<any>([
  { rule: 'covers servers in use by default', props: {}, is: { maxWaitSeconds: 3600, maintaining: false } },
  { rule: 'waits an hour by default', props: { protection: true }, is: { maxWaitSeconds: 3600 } },
  { rule: 'takes a Duration', props: { protection: { maxWait: Duration.hours(2) } }, is: { maxWaitSeconds: 7200 } },
  { rule: 'covers Maintaining too with player counts', props: { players }, is: { maxWaitSeconds: 3600 } },
  { rule: 'can be turned off even then', props: { players, protection: false }, is: { enabled: false } },
  { rule: 'is left out with the other defaults', props: { defaults: false }, is: undefined },
  { rule: 'is left out for OpenKruiseGame', props: { target: 'OpenKruiseGame', replicas: 1 }, is: undefined },
])('protection $rule', ({ props, is }) => expect(arena(props).spec().shardkit?.protection).toEqual(is));

test.each<any>([
  [{ protection: { maxWait: 60 } }, /games\/arena: protection.maxWait .*Duration/],
  [{ protection: { maxWaitSeconds: 60 } }, /games\/arena: protection.maxWaitSeconds/],
  [{ protection: 'yes' }, /games\/arena: protection.* must be/],
  [{ protection: true, target: 'OpenKruiseGame' }, /protection.* needs shardkit/],
])('%j is refused', (props, message) => expect(() => arena(props).spec()).toThrow(message));
