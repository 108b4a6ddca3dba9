import { Duration } from 'cdk8s';
import { HorizontalPodAutoscaler, ServiceAccount } from 'cdk8s-plus-27';
import fc from 'fast-check';
import {
  nextScheduleChangeMs,
  StabilizationWindow,
  wantedSize,
} from '../../../lib/controllers/autoscaling/policy/buffer';
import { kedaReplicas } from '../../../lib/controllers/autoscaling/policy/keda';
import { arena } from '../../constructs/charts';

const size = (autoscaling, load = {}, at = '2030-01-01T00:00:00Z') =>
  wantedSize({ max: 100, ...autoscaling }, { busy: 0, held: 0, demand: 0, asleep: false, ...load }, Date.parse(at))
    .replicas;

test.each<any>([
  ['keeps the buffer beside the busy servers', { idle: 2 }, { busy: 5 }, 7],
  ['keeps a share of all servers idle', { idle: '25%' }, { busy: 10 }, 14],
  ['falls to zero with a share and no match', { idle: '25%' }, {}, 0],
  ['starts one for each caller that waits', { idle: 0 }, { demand: 3 }, 3],
  ['stays above min', { idle: 0, min: 3 }, { busy: 1 }, 3],
  ['stays below max', { idle: 5, max: 6 }, { busy: 4 }, 6],
  ['does not count a stopped id as idle', { idle: 1 }, { held: 2 }, 3],
  [
    'starts servers for the seats that open lobbies lack',
    { freeSeats: 10 },
    { busy: 2, seats: { free: 3, taken: 5, perServer: 4 } },
    4,
  ],
  [
    'starts none while open lobbies have the seats',
    { freeSeats: 3 },
    { busy: 2, seats: { free: 3, taken: 5, perServer: 4 } },
    2,
  ],
  ['keeps a share of all seats free', { freeSeats: '50%' }, { busy: 2, seats: { free: 0, taken: 8, perServer: 4 } }, 4],
  [
    'starts one server to learn its capacity',
    { freeSeats: 9 },
    { seats: { free: 0, taken: 0, perServer: Infinity } },
    1,
  ],
  [
    'skips a schedule before its from',
    { idle: 1, schedules: [{ start: '0 0 * * *', durationSeconds: 60, idle: 9, from: '2030-01-02T00:00:00Z' }] },
    {},
    1,
  ],
  [
    'skips a schedule from its until on',
    { idle: 1, schedules: [{ start: '0 0 * * *', durationSeconds: 60, idle: 9, until: '2030-01-01T00:00:00Z' }] },
    {},
    1,
  ],
  ['drops the buffer while asleep', { idle: 4, min: 1 }, { asleep: true }, 1],
])('the autoscaler %s', (_, autoscaling, load, replicas) => expect(size(autoscaling, load)).toBe(replicas));

describe('schedules', () => {
  const fridays = { start: '0 18 * * FRI', timeZone: 'Europe/Berlin', durationSeconds: 7 * 3600, idle: 20 };
  const launch = { start: '2030-07-05T12:00', timeZone: 'America/New_York', durationSeconds: 3600, min: 50 };
  const autoscaling = { idle: 2, max: 100, schedules: [fridays, launch] };

  test.each([
    ['before the start', '2030-01-04T16:59:59Z', 2],
    ['at the start, in winter time', '2030-01-04T17:00:00Z', 20],
    ['past local midnight', '2030-01-04T23:59:59Z', 20],
    ['at the end', '2030-01-05T00:00:00Z', 2],
    ['at the start, in summer time', '2030-07-12T16:00:00Z', 20],
    ['where two overlap', '2030-07-05T16:30:00Z', 50],
  ])('%s (%s) there are %i servers', (_, at, replicas) => expect(size(autoscaling, {}, at)).toBe(replicas));

  test('the next schedule change is the next start or end', () => {
    const turns = ['2030-01-01T00:00:00Z', '2030-01-04T18:00:00Z'].map((at) =>
      nextScheduleChangeMs(autoscaling, Date.parse(at)),
    );
    expect(turns).toEqual(['2030-01-04T17:00:00Z', '2030-01-05T00:00:00Z'].map(Date.parse));
  });
});

test('the lowest size allowed is the largest that was wanted during the settling time', () => {
  const steps = fc.array(fc.record({ afterMs: fc.integer({ min: 1, max: 50 }), wanted: fc.nat(6) }), { maxLength: 30 });
  const property = fc.property(fc.nat(6), steps, (first, steps) => {
    const settling = new StabilizationWindow(first);
    const spans = [{ size: first, untilMs: Infinity }];
    let nowMs = 0;
    for (const { afterMs, wanted } of steps) {
      nowMs += afterMs;
      spans.at(-1)!.untilMs = nowMs;
      spans.push({ size: wanted, untilMs: Infinity });
      const recent = spans.filter(({ untilMs }) => untilMs + 60 > nowMs);
      expect(settling.floor(wanted, 60, nowMs).size).toBe(Math.max(...recent.map(({ size }) => size)));
    }
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
});

test.each<any>([
  [11, 1, 2, { minAvailable: '4' }, 14],
  [11, 9, 2, { minAvailable: '4', maxAvailable: '5' }, 9],
  [9, 9, 0, { minAvailable: '4', maxAvailable: '5' }, 5],
  [14, 2, 0, { minAvailable: '0.3' }, 18],
  [8, 1, 0, { minAvailable: '6', maxAvailable: '3' }, 10],
  [4, 1, 0, { minAvailable: '1.5', maxAvailable: 'many' }, 5],
  [2, 2, 0, { maxAvailable: '-5' }, 0],
])(
  'KEDA: %i servers, %i idle, %i to be deleted and %j give %i',
  (replicas, idle, waitToBeDeleted, metadata, answer) => {
    expect(kedaReplicas({ replicas, idle, waitToBeDeleted }, metadata)).toBe(answer);
  },
);

test.each(['30%', '-1', '', 'NaN'])('KEDA: minAvailable %j is an error', (minAvailable) => {
  expect(() => kedaReplicas({ replicas: 1, idle: 1, waitToBeDeleted: 0 }, { minAvailable })).toThrow(
    /minAvailable must be/,
  );
});

describe('the construct', () => {
  const schedule = { start: '0 18 * * FRI', duration: Duration.hours(1), min: 3 };
  const scheduled = (more) => ({ autoscaling: { idle: 1, max: 5, schedules: [{ ...schedule, ...more }] } });

  test('leaves replicas out and turns protection on', () => {
    const spec = arena({
      autoscaling: { idle: '20%', max: 5, settle: Duration.minutes(2), schedules: [schedule] },
    }).spec();
    expect(spec).not.toHaveProperty('replicas');
    expect(spec.shardkit).toEqual({
      defaultPullPolicy: 'ByTag',
      autoscaling: {
        idle: '20%',
        max: 5,
        settleSeconds: 120,
        schedules: [{ start: '0 18 * * FRI', durationSeconds: 3600, min: 3 }],
      },
      protection: { maxWaitSeconds: 3600 },
    });
  });

  test.each<any>([
    [{ replicas: 2, autoscaling: { idle: 1, max: 5 } }, /games\/arena: replicas would undo/],
    [{ autoscaling: { idle: 1, min: 6, max: 5 } }, /autoscaling.min.* more than max/],
    [{ autoscaling: { idle: '100%', max: 5 } }, /autoscaling.idle.*"99%"/],
    [{ autoscaling: { idle: 1 } }, /autoscaling.max.* required/],
    [scheduled({ start: '0 25 * * *' }), /schedules\[0\].start.* five cron fields/],
    [scheduled({ start: '0 0 30 2 *' }), /never comes/],
    [scheduled({ timeZone: 'Europe/Berln' }), /timeZone.* time zone/],
    [scheduled({ min: 9 }), /schedules\[0\].min.* more than max/],
  ])('refuses %j', (props, message) => expect(() => arena(props).spec()).toThrow(message));

  test('refuses a second autoscaler', () => {
    const { set, chart } = arena({ autoscaling: { idle: 1, max: 5 } });
    expect(() => new HorizontalPodAutoscaler(chart, 'hpa', { target: set, maxReplicas: 3 })).toThrow(/would fight/);
  });

  test('grants allocation of its own servers, to any number of subjects', () => {
    const { set, chart, all } = arena();
    set.grantAllocate(new ServiceAccount(chart, 'mm', { metadata: { name: 'mm', namespace: 'lobby' } }));
    set.grantAllocate({ kind: 'Group', name: 'qa' });
    expect(all('Role')[0].rules[0]).toMatchObject({ resources: ['gameserversets/allocate'], resourceNames: ['arena'] });
    expect(all('RoleBinding')[0].subjects).toEqual([
      { kind: 'ServiceAccount', name: 'mm', namespace: 'lobby' },
      { apiGroup: 'rbac.authorization.k8s.io', kind: 'Group', name: 'qa' },
    ]);
  });
});
