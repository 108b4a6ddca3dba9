import { sizeMismatchesOf, storageSized } from '../../../lib/controllers/stateful-set/policy/claim-size';
import { settingsOf } from '../../../lib/controllers/stateful-set/policy/settings';
import { workload, world } from '../../support/plan-cases';

const ofGame = { matchLabels: { 'game.kruise.io/owner-gss': 'arena' } };
const claim = (request: string, capacity?: string, status = {}): any => ({
  ...world('world-arena-0', request),
  status: { phase: capacity ? 'Bound' : 'Pending', capacity: capacity && { storage: capacity }, ...status },
});
const state = (storage: string) => ({ allocatedResourceStatuses: { storage } });

function mismatches(found: any, spec = {}) {
  const set = workload({ selector: ofGame, volumeClaimTemplates: [world('world', '2Gi')], ...spec });
  return sizeMismatchesOf({ ordinal: 0, claims: [found] }, settingsOf(set));
}

test.each<[string, any, string | undefined, object?]>([
  ['a smaller claim grows', claim('1Gi', '1Gi'), 'TooSmall'],
  ['the same size in another unit is no mismatch', claim('2048Mi', '2Gi'), undefined],
  ['a volume that is large enough is left alone', claim('1Gi', '10Gi'), undefined],
  ['an unbound claim cannot be resized yet', claim('1Gi'), 'Unbound'],
  ['a new claim is not being resized', claim('2Gi'), undefined],
  ['a larger claim stays', claim('3Gi', '3Gi'), 'NeverShrinks'],
  ['a resize is under way', claim('2Gi', '1Gi', state('ControllerResizeInProgress')), 'Expanding'],
  ['a resize has failed', claim('2Gi', '1Gi', state('NodeResizeFailed')), 'ExpansionFailed'],
  [
    'a lowered size does not hide a failure',
    claim('9Ti', '1Gi', state('ControllerResizeInfeasible')),
    'ExpansionFailed',
  ],
  ['a scaled-in server is left alone', claim('1Gi', '1Gi'), undefined, { replicas: 0 }],
  [
    'a plain StatefulSet follows its volumeClaimUpdateStrategy',
    claim('1Gi', '1Gi'),
    undefined,
    { selector: { matchLabels: {} } },
  ],
])('%s', (_, found, reason, spec = {}) => {
  expect(mismatches(found, spec)[0]?.reason).toBe(reason);
});

test('the condition gives the most severe reason', () => {
  const all = [claim('3Gi', '3Gi'), claim('2Gi', '1Gi', state('NodeResizeFailed')), claim('2Gi', '1Gi')];
  expect(storageSized(all.flatMap((one) => mismatches(one)))).toMatchObject({
    status: 'False',
    reason: 'ExpansionFailed',
  });
});
