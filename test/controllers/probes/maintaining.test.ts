import { planActions } from '../../../lib/controllers/probes/policy/actions';
import { NOW, stored, time } from '../../daemon/objects';

type Step = { health?: boolean; disk?: boolean; idle?: boolean; byHand?: string };

const quality = (name: string, ...serviceQualityAction: object[]): any => ({ name, serviceQualityAction });
const failing = { state: false, opsState: 'Maintaining' };
const qualities = [
  quality('health', failing, { state: true, opsState: 'None' }),
  quality('disk', failing),
  quality('idle', { state: true, opsState: 'WaitToBeDeleted', deletionPriority: 9 }),
];

/** The server's spec after each step, and the events. */
function simulate(steps: Step[]) {
  const conditions = new Map<string, object>();
  const server = stored('s-0', { spec: { opsState: 'None' } });
  return steps.map(({ byHand, ...verdicts }, at) => {
    if (byHand) server.spec.opsState = byHand;
    for (const [name, passes] of Object.entries(verdicts)) {
      const status = passes ? 'True' : 'False';
      conditions.set(name, { type: `game.kruise.io/${name}`, status, lastTransitionTime: time(at) });
    }
    const pod = stored('s-0', { status: { conditions: [...conditions.values()] } });
    const plan = planActions({ qualities, server, pod, nowMs: NOW });
    Object.assign(server.spec, plan?.patch.spec);
    server.metadata.annotations = { ...server.metadata.annotations, ...plan?.patch.metadata.annotations };
    return { ...server.spec, notes: plan?.notes };
  });
}

const [M, W] = ['Maintaining', 'WaitToBeDeleted'];

// prettier-ignore
test.each<[string, Step[], string[]]>([
  ['a failing probe keeps its server Maintaining', [{ health: false }, { idle: true }], [M, M]],
  ['Maintaining wins when both verdicts come together', [{ health: false, idle: true }], [M]],
  ['Maintaining replaces an earlier opsState', [{ idle: true }, { health: false }], [W, M]],
  ['a deferred opsState applies when the failing probe recovers', [{ health: false }, { idle: true }, { health: true }], [M, M, W]],
  ['a deferred opsState applies even if the recovery has no action', [{ disk: false }, { idle: true }, { disk: true }], [M, M, W]],
  ['a deferred opsState is dropped when its verdict changes', [{ health: false, idle: true }, { idle: false }, { health: true }], [M, M, 'None']],
  ['a server stays Maintaining until both failing probes recover', [{ health: false, disk: false }, { health: true }, { disk: true }], [M, M, 'None']],
  ['an opsState set by hand drops the deferred one', [{ disk: false, idle: true }, { byHand: 'Allocated' }, { disk: true }], [M, 'Allocated', 'Allocated']],
  ['a server that was taken out of Maintaining by hand defers nothing', [{ health: false }, { byHand: 'None' }, { idle: true }], [M, 'None', W]],
])('%s', (_, steps, opsStates) => {
  expect(simulate(steps).map(({ opsState }) => opsState)).toEqual(opsStates);
});

test('only the opsState of an action is deferred, and an event names both qualities', () => {
  expect(simulate([{ health: false }, { idle: true }])[1]).toMatchObject({
    deletionPriority: 9,
    notes: [{ reason: 'OpsStateKept', message: expect.stringMatching(/idle .*WaitToBeDeleted.*health/) }],
  });
});
