import { decideScalePlan } from '../../../lib/controllers/game-server-set/policy/scale-plan';

const HELD = 'shardkit.dev/held-ids';

/** The scale plan for a set of two servers that has lost its workload. */
function scalePlan(orphans: number[], heldIds: number[], noted?: string) {
  const metadata = { name: 'arena', annotations: noted ? { [HELD]: noted } : undefined };
  const none = () => undefined;
  const objects = { pod: none, server: none, killed: () => [], protected: () => [] };
  return decideScalePlan({ metadata, spec: { replicas: 2, shardkit: { heldIds } } }, undefined, {
    ...objects,
    orphans: () => orphans.map((id) => `arena-${id}`),
  });
}

test.each([
  { rule: 'keeps a held id beside the pods', orphans: [1], held: [4], noted: '4', running: [1, 4] },
  { rule: 'keeps held ids when there is no pod', orphans: [], held: [4, 6], noted: '4,6', running: [4, 6] },
  { rule: 'does not take a held id that it never had', orphans: [1], held: [4], running: [0, 1] },
  {
    rule: 'ignores a held-ids annotation that is not a list of ids',
    orphans: [1],
    held: [],
    noted: '4,x',
    running: [0, 1],
  },
  {
    rule: 'ignores a held-ids annotation with too many ids',
    orphans: [1],
    held: [],
    noted: '0-999999999',
    running: [0, 1],
  },
])('a set without a workload $rule', ({ orphans, held, noted, running }) => {
  expect([...scalePlan(orphans, held, noted).scaling.running]).toEqual(running);
});

test('a set records its held ids in an annotation, and removes it when the hold ends', () => {
  expect(scalePlan([], [1, 4]).setPatch?.metadata?.annotations).toEqual({ [HELD]: '1' });
  expect(scalePlan([0], [1, 4], '1').setPatch).toBeUndefined();
  expect(scalePlan([0], [], '1').setPatch?.metadata?.annotations).toEqual({ [HELD]: null });
});
