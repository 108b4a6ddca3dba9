import { BUILT_IMAGE_ANNOTATION } from '../../lib/api/platform/controller-code';
import { managerHealth, rolloutOf } from '../../lib/explain/platform';
import { readinessOf } from '../../lib/explain/readiness';

const is = (type: string, status = 'True') => ({ type, status, reason: type });

test.each<[string, object, string, ('ready' | 'rolled-out')?]>([
  ['an earlier generation was Ready', { observedGeneration: 1, conditions: [is('Ready')] }, 'reconciling'],
  ['an earlier generation was Stalled', { observedGeneration: 1, conditions: [is('Stalled')] }, 'reconciling'],
  ['Stalled', { conditions: [is('Ready', 'False'), is('Stalled')] }, 'stalled'],
  ['Ready without addresses', { conditions: [is('Ready'), is('NetworkReady', 'False')] }, 'reconciling'],
  ['a canary', { conditions: [is('Ready'), is('RolledOut', 'False')] }, 'ready'],
  ['a canary, to be rolled out', { conditions: [is('Ready'), is('RolledOut', 'False')] }, 'reconciling', 'rolled-out'],
  ['no conditions, and all pods updated', { readyReplicas: 2, updatedReadyReplicas: 2 }, 'ready'],
  ['no conditions, and one pod outdated', { readyReplicas: 2, updatedReadyReplicas: 1 }, 'reconciling'],
])('a set: %s', (_, status, state, ...goal) => {
  const set = { metadata: { generation: 2 }, spec: { replicas: 2 }, status: { observedGeneration: 2, ...status } };
  expect(readinessOf(set, ...goal).state).toBe(state);
});

const nowMs = Date.UTC(2030, 0, 1);
const deployment = (status: object): any => ({
  metadata: { generation: 2 },
  spec: { replicas: 2 },
  status: { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2, readyReplicas: 2, ...status },
});
const lease = (ageMs: number) => ({ spec: { holderIdentity: 'a', renewTime: new Date(nowMs - ageMs).toISOString() } });

test.each([
  { rule: 'all replicas ready, with a leader', deployment: deployment({}), lease: lease(0), state: 'up' },
  { rule: 'one replica is enough', deployment: deployment({ readyReplicas: 1 }), lease: lease(0), state: 'degraded' },
  { rule: 'no replica', deployment: deployment({ readyReplicas: 0 }), lease: lease(0), state: 'down' },
  { rule: 'no leader', deployment: deployment({}), lease: lease(600_000), state: 'down' },
  { rule: 'not installed', deployment: undefined, lease: undefined, state: 'absent' },
])('a manager: $rule', ({ state, ...facts }) => {
  expect(managerHealth({ ...facts, pods: [], nowMs }).state).toBe(state);
});

test.each([
  [{}, 'ready'],
  [{ observedGeneration: 1 }, 'reconciling'],
  [{ replicas: 3 }, 'reconciling'],
  [{ availableReplicas: 1 }, 'reconciling'],
  [{ availableReplicas: 0, conditions: [is('ReplicaFailure')] }, 'stalled'],
])("a manager's rollout with %j is %s", (status, state) => {
  expect(rolloutOf(deployment(status), [], nowMs).state).toBe(state);
});

test('an image that was never pushed is named, with the command that pushes it', () => {
  const pod: any = {
    metadata: { name: 'manager', annotations: { [BUILT_IMAGE_ANNOTATION]: 'x:1' } },
    status: { containerStatuses: [{ name: 'manager', image: 'x:1', state: { waiting: { reason: 'ErrImagePull' } } }] },
  };
  expect(rolloutOf(deployment({ availableReplicas: 0 }), [pod], nowMs)).toMatchObject({
    state: 'stalled',
    message: expect.stringMatching(/cannot get image x:1 .*shardkit image push/),
  });
});
