import {
  checkPod,
  MAX_WRITE_ATTEMPTS,
  NEW_ALLOCATION,
  REPEATED_REQUEST,
  SECURING,
  transition,
  type TransitionTable,
} from '../../../lib/controllers/allocation/policy/state-machine';

type Path = { rule: string; events: string; states: string };

const newAllocation: Path[] = [
  {
    rule: 'is returned only once it is written and secured',
    events: 'done written Secured reachable',
    states: 'ProtectingSet WritingServer Securing CheckingCaller Allocated',
  },
  {
    rule: 'goes on if a failed write turns out to have been applied',
    events: 'unconfirmed written',
    states: 'WritingServer VerifyingWrite Securing',
  },
  { rule: 'rolls nothing back when another writer came first', events: 'conflict', states: 'VerifyingWrite Lost' },
  { rule: 'rolls nothing back when the write is refused', events: 'error', states: 'WritingServer Failed' },
  {
    rule: 'rolls nothing back when the result of the write is unknown',
    events: 'error',
    states: 'VerifyingWrite Failed',
  },
  { rule: 'is rolled back if it cannot be secured', events: 'NotSecured done', states: 'Securing RollingBack Lost' },
  {
    rule: 'is rolled back if its caller can never learn of it',
    events: 'gone done',
    states: 'CheckingCaller RollingBack Lost',
  },
  { rule: 'is rolled back before it fails', events: 'error done', states: 'Securing RollingBackAfterError Failed' },
  { rule: 'retries a failed rollback once', events: 'error error', states: 'RollingBack RollingBackAfterError Failed' },
];

const repeatedRequest: Path[] = [
  {
    rule: 'is recorded before it is answered',
    events: 'complete done',
    states: 'Inspecting RecordingRepeat Allocated',
  },
  {
    rule: 'is not given an allocation that was released meanwhile',
    events: 'superseded',
    states: 'RecordingRepeat Changed',
  },
  { rule: 'leaves an ended allocation alone', events: 'ended', states: 'Inspecting Ended' },
  {
    rule: 'secures a record that names no pod',
    events: 'unverifiable Secured',
    states: 'Inspecting SecuringAgain RecordingRepeat',
  },
  {
    rule: 'keeps a record that names no pod even if it cannot be secured',
    events: 'NotSecured',
    states: 'SecuringAgain RecordingRepeat',
  },
  {
    rule: 'finishes an unfinished allocation',
    events: 'unfinished Secured',
    states: 'Inspecting Finishing RecordingRepeat',
  },
  {
    rule: 'releases an allocation that cannot be finished',
    events: 'NotSecured unfinished done',
    states: 'Finishing Reinspecting Releasing Ended',
  },
  {
    rule: 'does not release an allocation that was finished meanwhile',
    events: 'complete',
    states: 'Reinspecting Changed',
  },
  { rule: 'does not release an allocation that ended meanwhile', events: 'ended', states: 'Reinspecting Changed' },
  { rule: 'reads the server again if the release conflicts', events: 'conflict', states: 'Releasing Changed' },
  { rule: 'releases nothing after an error', events: 'error', states: 'Finishing Failed' },
];

const securing: Path[] = [
  {
    rule: 'marks the cached pod',
    events: 'cacheSuffices done needsMark marked',
    states: 'AwaitingScaleDown ReadingCachedPod CheckingPod MarkingPod Secured',
  },
  {
    rule: 'reads the live pod if the cache may be stale',
    events: 'cacheMayBeStale done',
    states: 'AwaitingScaleDown ReadingLivePod CheckingPod',
  },
  { rule: 'gives up if a scale-down takes too long', events: 'timedOut', states: 'AwaitingScaleDown NotSecured' },
  { rule: 'writes nothing without protection', events: 'needsNoMark', states: 'CheckingPod Secured' },
  {
    rule: 'checks the live pod after a conflict',
    events: 'conflict done unusable',
    states: 'MarkingPod ReadingLivePod CheckingPod NotSecured',
  },
  {
    rule: 'gives up if the set dropped the id during the write',
    events: 'scaledAway',
    states: 'MarkingPod NotSecured',
  },
];

describe.each<[string, TransitionTable, Path[]]>([
  ['a new allocation', NEW_ALLOCATION, newAllocation],
  ['a repeated request', REPEATED_REQUEST, repeatedRequest],
  ['securing', SECURING, securing],
])('%s', (_, table, paths) => {
  const transitionsOf = (path: Path) => {
    const states = path.states.split(' ');
    return path.events.split(' ').map((event, index) => [states[index], event, states[index + 1]]);
  };

  test.each(paths)('$rule', (path) => {
    const expected = transitionsOf(path);
    expect(expected.map(([state, event]) => [state, event, transition(table, state, event)])).toEqual(expected);
  });

  test('has a case above for every transition', () => {
    const all = Object.entries(table).flatMap(([state, row]) => Object.entries(row).map((entry) => [state, ...entry]));
    expect(paths.flatMap(transitionsOf)).toEqual(expect.arrayContaining(all));
  });
});

describe('checking the pod', () => {
  const serverOn = (pod?: string) => ({
    metadata: { annotations: { 'shardkit.dev/allocation': JSON.stringify({ id: 'one', time: '', pod }) } },
    spec: {},
  });
  const pod = {
    metadata: { uid: 'first' },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  };

  test.each([
    { rule: 'marks a pod under protection', event: 'needsMark' },
    { rule: 'marks a pod if protection was on at the write', hasProtection: false, event: 'needsMark' },
    { rule: 'marks a pod if protection was turned on since', server: serverOn(), event: 'needsMark' },
    { rule: 'marks no pod without protection', server: serverOn(), hasProtection: false, event: 'needsNoMark' },
    { rule: 'refuses a missing pod', pod: undefined, event: 'unusable' },
    { rule: 'refuses a pod that has been replaced', server: serverOn('earlier'), event: 'unusable' },
    { rule: 'refuses an id that the set no longer wants', isKept: false, event: 'unusable' },
    { rule: 'makes the last attempt', conflicts: MAX_WRITE_ATTEMPTS - 1, event: 'needsMark' },
    { rule: 'gives up after the last attempt', conflicts: MAX_WRITE_ATTEMPTS, event: 'unusable' },
  ])('$rule', ({ event, ...change }) => {
    const check = { server: serverOn('first'), pod, hasProtection: true, isKept: true, conflicts: 0, ...change };
    expect(checkPod(check)).toBe(event);
  });
});
