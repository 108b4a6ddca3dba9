import { type BackupWork, nextToAdmit } from '../../../lib/controllers/backup/policy/admission';
import { isHeld, obstacleToWriting, withHeldIds } from '../../../lib/controllers/backup/policy/holds';
import { backedUpCondition, serverHealthOf } from '../../../lib/controllers/backup/policy/schedule';
import { nextStatus } from '../../../lib/controllers/backup/policy/status';
import { IdSet } from '../../../lib/support/id-set';
import { expectKstatus } from '../../support/kstatus';
import { backup, ms } from './builders';

describe('the schedule', () => {
  // 03:00 UTC in January.
  const settings = { repositorySecret: 's', schedule: '0 4 * * *', timeZone: 'Europe/Berlin' };
  const first = backup('01-01T03:00');
  test.each([
    {
      rule: 'a new volume waits for the next scheduled time',
      now: '01-01T02:59',
      backups: [],
      due: false,
      state: 'ok',
    },
    { rule: 'the schedule is in the time zone', now: '01-01T03:00', backups: [], due: true, state: 'ok' },
    { rule: 'each scheduled time yields one backup', now: '01-02T02:00', backups: [first], due: false, state: 'ok' },
    { rule: 'missed runs are made up', now: '01-09T12:00', backups: [first], due: true, state: 'overdue' },
    {
      rule: 'no backup is due while one is pending',
      now: '01-03T12:00',
      backups: [first, backup('01-02T03:00', 'Pending')],
      due: false,
      state: 'overdue',
    },
    {
      rule: 'a failed backup is not retried before the next scheduled time',
      now: '01-02T03:30',
      backups: [first, backup('01-02T03:00', 'Failed')],
      due: false,
      state: 'failed',
    },
    {
      rule: 'a success clears a failure',
      now: '01-01T12:00',
      backups: [backup('01-01T02:00', 'Failed'), first],
      due: false,
      state: 'ok',
    },
    {
      rule: 'a safety copy does not count as a backup',
      now: '01-02T03:30',
      backups: [first, backup('01-02T03:10', 'Succeeded', { safetyCopy: true })],
      due: true,
      state: 'ok',
    },
    {
      rule: 'an empty backup does not count as a success',
      now: '01-01T12:00',
      backups: [backup('01-01T03:00', 'Succeeded', { shrunk: {} })],
      due: false,
      state: 'shrunk',
    },
    {
      rule: 'a backup that the repository has lost is a failure',
      now: '01-01T12:00',
      backups: [backup('01-01T03:00', 'Succeeded', { missing: true })],
      due: false,
      state: 'failed',
    },
    {
      rule: 'a safety copy that the repository has lost is a failure',
      now: '01-01T12:00',
      backups: [first, backup('01-01T02:00', 'Succeeded', { safetyCopy: true, missing: true })],
      due: false,
      state: 'failed',
    },
    {
      rule: 'no backup is due during a restore',
      now: '01-01T03:00',
      backups: [],
      restoring: true,
      due: false,
      state: 'ok',
    },
  ])('$rule', ({ now, backups, restoring = false, due, state }) => {
    const standings = serverHealthOf(
      [{ server: 'a-0', sinceMs: ms('01-01T00:00'), backups, restoring }],
      settings,
      ms(now),
    );
    expect(standings).toMatchObject([{ due, state }]);
    expect(standings[0]!.nextMs).toBeGreaterThan(ms(now));
    expect(backedUpCondition(standings.map(({ cause }) => cause)).status).toBe(state === 'ok' ? 'True' : 'False');
  });
});

describe('choosing the work to start next', () => {
  const work = (world: string, more: Partial<BackupWork> = {}): BackupWork => ({
    kind: 'backup',
    phase: 'Pending',
    exclusionKey: world,
    repository: 'r',
    createdMs: 0,
    ...more,
  });
  const running = (world: string, more: Partial<BackupWork> = {}) => work(world, { phase: 'Running', ...more });
  const restore = (world: string, phase: string) => work(world, { kind: 'restore', phase, createdMs: 5 });
  test.each([
    { rule: 'oldest first', open: [work('a', { createdMs: 1 }), work('b')], next: 'b' },
    { rule: 'restores before backups', open: [work('a'), restore('b', 'Pending')], next: 'b' },
    { rule: 'nothing starts beyond the limit on Jobs', open: [running('a'), running('b'), work('c')], next: undefined },
    {
      rule: 'a restore that waits for players does not count towards the limit',
      open: [restore('a', 'Stopping'), running('b'), work('c')],
      next: 'c',
    },
    { rule: 'no restore starts during a backup', open: [running('a'), restore('a', 'Pending')], next: undefined },
    { rule: 'no backup starts during a restore', open: [restore('a', 'Stopping'), work('a')], next: undefined },
    {
      rule: 'a safety copy shares the Job slot of its restore',
      open: [restore('a', 'Saving'), running('b'), work('a', { kind: 'safety-copy' })],
      next: 'a',
    },
    {
      rule: 'a restore whose server is stopped goes first',
      open: [restore('a', 'Pending'), restore('b', 'Queued')],
      next: 'b',
    },
    {
      rule: 'a restore whose server is stopped waits for a free Job slot',
      open: [running('a'), running('b'), restore('c', 'Queued')],
    },
    { rule: 'nothing starts during a prune', open: [work('a')], pruning: ['r'], next: undefined },
  ])('$rule', ({ open, pruning, next }) => {
    expect(nextToAdmit(open, { maxJobs: 2, pruning: new Set(pruning) })?.work.exclusionKey).toBe(next);
  });

  test('of 500 that are due, ten start, and one of them may initialise the repository', () => {
    const open = Array.from({ length: 500 }, (_, id) => work(`a-${id}`));
    const admit = () => nextToAdmit(open, { maxJobs: 10, pruning: new Set() });
    for (let next = admit(); next; next = admit()) {
      Object.assign(next.work, { phase: 'Running', mayInitialise: next.mayInitialise });
    }
    expect(open.filter(({ phase }) => phase === 'Running')).toHaveLength(10);
    expect(open.filter(({ mayInitialise }) => mayInitialise)).toHaveLength(1);
  });
});

describe('stopping a server', () => {
  test("a restore's hold is added to the user's held ids", () => {
    expect(withHeldIds({ shardkit: { heldIds: [7] } }, IdSet.of([2])).shardkit?.heldIds).toEqual([2, 7]);
  });

  test('a hold counts once the workload manager has seen it', () => {
    const workload = (observedGeneration: number): any => ({
      metadata: { generation: 2 },
      spec: { shardkit: { heldOrdinals: [0] } },
      status: { observedGeneration },
    });
    expect([isHeld(workload(1), 0), isHeld(workload(2), 0), isHeld(workload(2), 1), isHeld(undefined, 0)]).toEqual([
      false,
      true,
      false,
      false,
    ]);
  });

  const pod = (name: string, phase: string) => ({ metadata: { name }, status: { phase } });
  test.each([
    { rule: 'its pod, even a dead one', held: true, users: [pod('a-0', 'Failed')], waits: true },
    { rule: 'the hold, even with no pod', held: false, users: [], waits: true },
    { rule: "an earlier restore's pod", held: true, users: [pod('job', 'Running')], waits: true },
    { rule: 'no other pod that has ended', held: true, users: [pod('job', 'Succeeded')], waits: false },
  ])('writing waits for $rule', ({ held, users, waits }) => {
    expect(obstacleToWriting('a-0', held, users) !== undefined).toBe(waits);
  });
});

test.each([
  ['Running', 'reconciling'],
  ['Succeeded', 'ready'],
  ['Failed', 'stalled'],
] as const)('the phase %s reads as %s to kstatus', (phase, state) => {
  const metadata = { generation: 1 };
  expectKstatus({ metadata, status: nextStatus({ metadata }, { phase }, 'why', 0) }, state);
});
