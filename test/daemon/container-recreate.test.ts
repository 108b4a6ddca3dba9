import {
  bindToPod,
  earlyEnd,
  holdConditions,
  targetPodOf,
} from '../../lib/controllers/container-recreate/policy/request';
import { valuesIn } from '../../lib/daemon/container-recreate/environment';
import { afterStop, byQueueOrder, isTargetOf, nextStep } from '../../lib/daemon/container-recreate/next-step';
import { NOW, stored, time } from './objects';

const container = (name: string, instance = 1, more = {}) => ({
  name,
  containerID: `${name}${instance}`,
  ready: true,
  state: { running: { startedAt: time() } },
  ...more,
});
const pod = (containerStatuses = [container('a'), container('b')], metadata = {}, spec = {}) =>
  stored(
    'pod',
    { spec: { nodeName: 'n', containers: [{ name: 'a' }, { name: 'b' }], ...spec }, status: { containerStatuses } },
    metadata,
  );
const unbound = (strategy = {}, spec = {}) =>
  stored('request', { spec: { podName: 'pod', containers: [{ name: 'a' }, { name: 'b' }], strategy, ...spec } });
const request = (strategy = {}, spec = {}): any => bindToPod(unbound(strategy, spec), pod());

/** Runs the daemon's steps until there is no container left to stop. */
function work(from: any, now: any, { seconds = 0, failing = '' } = {}) {
  const stopped: string[] = [];
  for (let current = from; ;) {
    const { status, stop } = nextStep(current, now, NOW + seconds * 1000);
    const phases = status.containerRecreateStates!.map(({ phase }) => phase);
    if (!stop) return { request: { ...current, status }, stopped, phases: [status.phase, ...phases].join(' ') };
    stopped.push(stop.containerID);
    current = { ...current, status: afterStop(status, stop.name, NOW, stop.name === failing ? 'refused' : undefined) };
  }
}

describe('the daemon', () => {
  const restarted = pod([container('a', 2), container('b')]);

  test.each([
    { rule: 'stops each container once', stopped: ['a1', 'b1'], phases: 'Recreating Recreating Recreating' },
    {
      rule: 'with orderedRecreate, stops one container at a time',
      strategy: { orderedRecreate: true },
      stopped: ['a1'],
      phases: 'Recreating Recreating Pending',
    },
    {
      rule: 'does not stop a container that has restarted since the request',
      now: restarted,
      stopped: ['b1'],
      phases: 'Recreating Succeeded Recreating',
    },
    {
      rule: 'with forceRecreate, stops a container that has restarted since the request',
      strategy: { forceRecreate: true },
      now: restarted,
      stopped: ['a2', 'b1'],
      phases: 'Recreating Recreating Recreating',
    },
    {
      rule: 'waits for a container that has already exited',
      now: pod([container('a', 1, { state: {} }), container('b')]),
      stopped: ['b1'],
      phases: 'Recreating Recreating Recreating',
    },
    {
      rule: 'completes the request when a stop fails',
      failing: 'a',
      stopped: ['a1'],
      phases: 'Completed Failed Pending',
    },
    {
      rule: 'with failurePolicy Ignore, continues after a stop fails',
      failing: 'a',
      strategy: { failurePolicy: 'Ignore' },
      stopped: ['a1', 'b1'],
      phases: 'Recreating Failed Recreating',
    },
    {
      rule: 'stops nothing before the pod is unready',
      strategy: { unreadyGracePeriodSeconds: 0 },
      seconds: 99,
      stopped: [],
      phases: 'Recreating Pending Pending',
    },
  ])('$rule', ({ strategy, now = pod(), stopped, phases, ...options }: any) => {
    expect(work(request(strategy), now, options)).toMatchObject({ stopped, phases });
  });

  test('does not stop the new container after crashing between a forced stop and its status write', () => {
    const forced = request({ forceRecreate: true });
    const { status } = nextStep(forced, pod(), NOW);
    expect(work({ ...forced, status }, restarted).stopped).toEqual(['b1']);
  });

  test.each([
    { rule: 'succeeds once it is ready', seconds: 0, phases: 'Completed Succeeded Succeeded' },
    {
      rule: 'does not succeed before minStartedSeconds',
      strategy: { minStartedSeconds: 5 },
      seconds: 5,
      phases: 'Recreating Recreating Recreating',
    },
    {
      rule: 'succeeds after minStartedSeconds',
      strategy: { minStartedSeconds: 5 },
      seconds: 6,
      phases: 'Completed Succeeded Succeeded',
    },
    { rule: 'fails if not ready in ten minutes', ready: false, seconds: 600, phases: 'Completed Failed Recreating' },
    {
      rule: 'has no ten-minute limit if the request has a deadline',
      ready: false,
      spec: { activeDeadlineSeconds: 900 },
      seconds: 600,
      phases: 'Recreating Recreating Recreating',
    },
  ])('a container $rule', ({ strategy, spec, ready = true, seconds, phases }: any) => {
    const back = pod([container('a', 2, { ready }), container('b', 2, { ready })]);
    expect(work(work(request(strategy, spec), pod()).request, back, { seconds })).toMatchObject({
      stopped: [],
      phases,
    });
  });

  test('acts only on the pod that the request was bound to', () => {
    const others = [{ uid: 'other' }, { namespace: 'other' }, { name: 'other' }, { deletionTimestamp: time() }].map(
      (metadata) => pod(undefined, metadata),
    );
    expect(isTargetOf(request(), pod())).toBe(true);
    expect(
      [...others, pod(undefined, {}, { nodeName: 'other' })].filter((each) => isTargetOf(request(), each)),
    ).toEqual([]);
    expect(isTargetOf(unbound(), pod())).toBe(false);
  });

  test('finishes the request in progress before an older one', () => {
    const [old, young, busy] = [
      stored('c'),
      stored('a', {}, { creationTimestamp: time(1) }),
      stored('b', { status: { phase: 'Recreating' } }, { creationTimestamp: time(2) }),
    ];
    expect([young, old, busy].sort(byQueueOrder)).toEqual([busy, old, young]);
  });

  test('reads values that hold newlines and equals signs', () => {
    expect(valuesIn(['A=image', 'AB=x', 'A=1\nB=2'], ['A', 'B'])).toEqual({ A: '1\nB=2', B: '' });
  });
});

describe('the manager', () => {
  test.each([
    [request(), undefined, 0, 'pod has gone'],
    [
      unbound(),
      pod(undefined, {}, { restartPolicy: 'Never' }),
      0,
      expect.stringContaining('nothing would start again'),
    ],
    [unbound(), pod([]), 0, expect.stringContaining('"a" has not started')],
    [request(), pod(), 59, undefined],
    [request(), pod(), 60, 'daemon has not responded for a long time'],
    [{ ...request(), status: { phase: 'Pending' } }, pod(), 9999, undefined],
  ])('decides whether to end a request early (case %#)', (each, now, seconds, message) => {
    expect(earlyEnd(each, now, NOW + seconds * 1000).status?.message).toEqual(message);
  });

  test('never binds a request to a newer pod with the same name', () => {
    const [same, later] = [pod(), pod(undefined, { uid: 'later', creationTimestamp: time(1) })];
    for (const each of [request(), unbound()])
      expect([targetPodOf(each, same), targetPodOf(each, later)]).toEqual([same, undefined]);
  });

  test('adds and removes its own readiness hold, and keeps other holds', () => {
    const theirs = { userAgent: 'Lifecycle', key: 'preDeleteHook' };
    const gated = (message: unknown): any => ({
      spec: { readinessGates: [{ conditionType: 'KruisePodReady' }] },
      status: { conditions: [{ type: 'KruisePodReady', message }] },
    });
    const inPhase = (phase: string) => ({ ...request({ unreadyGracePeriodSeconds: 1 }), status: { phase } });
    const [held] = holdConditions(inPhase('Recreating'), gated(JSON.stringify([theirs])), NOW);
    expect(JSON.parse(held!.message!)).toEqual([
      { userAgent: 'ContainerRecreateRequest', key: 'play/request' },
      theirs,
    ]);
    expect(holdConditions(inPhase('Recreating'), gated(held!.message), NOW)).toEqual([]);
    expect(holdConditions(inPhase('Completed'), gated(held!.message), NOW)).toMatchObject([
      { status: 'False', message: JSON.stringify([theirs]) },
    ]);
    expect(holdConditions(inPhase('Recreating'), pod(), NOW)).toEqual([]);
  });
});
