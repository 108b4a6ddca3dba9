import { expiredChecks, repositoryHealthOf } from '../../../lib/controllers/backup/policy/checks';
import { ms } from './builders';

function check(time: string, reason = 'Succeeded', spec: object = { part: 1 }): any {
  const at = new Date(ms(time)).toISOString();
  const phase = ['Succeeded', 'Running'].includes(reason) ? reason : 'Failed';
  const status = { phase, startTime: at, completionTime: at, conditions: [{ type: 'Ready', reason }] };
  return { metadata: { name: time, creationTimestamp: at }, spec, status };
}

const [sound, damaged] = [check('01-01T06:00'), check('01-01T06:00', 'Damaged')];
const unreachable = check('01-01T07:00', 'StoreUnreachable');
test.each([
  { rule: 'no check comes before a backup', checks: [], hasBackups: false, state: 'ok' },
  { rule: 'the first check follows the first backup', checks: [], state: 'ok', due: { part: 1 } },
  { rule: 'the next check waits for its scheduled time', checks: [sound], state: 'ok' },
  { rule: 'each check reads the next part', checks: [sound], now: '01-02T06:00', state: 'ok', due: { part: 2 } },
  {
    rule: 'the first part follows the last',
    checks: [check('01-01T06:00', 'Succeeded', { part: 7 })],
    now: '01-02T06:00',
    state: 'ok',
    due: { part: 1 },
  },
  {
    rule: 'no check is due while one runs',
    checks: [check('01-01T06:00', 'Running')],
    now: '01-03T06:00',
    state: 'ok',
  },
  { rule: 'a damaged repository is read in full', checks: [damaged], now: '01-02T06:00', state: 'damaged', due: {} },
  {
    rule: 'a partial check that passes does not clear damage',
    checks: [damaged, check('01-01T07:00')],
    state: 'damaged',
  },
  {
    rule: 'a list-only check does not clear damage',
    checks: [damaged, check('01-01T07:00', 'Succeeded', { listOnly: true })],
    state: 'damaged',
  },
  { rule: 'a check that fails does not clear damage', checks: [damaged, unreachable], state: 'damaged' },
  {
    rule: 'a full check that passes clears damage',
    checks: [damaged, check('01-01T07:00', 'Succeeded', {})],
    state: 'ok',
  },
  {
    rule: 'a check that could not run is repeated after half an hour',
    checks: [unreachable],
    now: '01-01T07:30',
    state: 'unchecked',
    due: { part: 1 },
  },
])('$rule', ({ checks, hasBackups = true, now = '01-01T07:10', state, due }) => {
  const standing = repositoryHealthOf(checks, { repositorySecret: 's' }, { hasBackups, nowMs: ms(now) });
  expect({ state: standing.state, due: standing.due }).toEqual({ state, due });
});

test('an old check expires, unless it is the newest with its result', () => {
  const [old, newer] = [check('01-02T06:00'), check('01-03T06:00')];
  expect(expiredChecks([damaged, old, newer], ms('01-04T00:00'))).toEqual([old]);
});
