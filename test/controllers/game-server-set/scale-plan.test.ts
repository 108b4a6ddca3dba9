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

/** The ids that stay of a set with these servers, during a rollout from `old` to `new`. */
function staying(spec: any, servers: { node?: string; revision?: string; opsState?: string }[], surge = 0) {
  const at = (name: string) => servers[Number(name.split('-')[1])];
  const workload: any = {
    spec: { replicas: servers.length, shardkit: { surge: { replicas: surge } } },
    status: { currentRevision: 'old', updateRevision: 'new' },
  };
  const pod = (name: string): any => ({
    metadata: { name, uid: name, labels: { 'controller-revision-hash': at(name).revision ?? 'old' } },
    spec: { nodeName: at(name).node },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  });
  const server = (name: string): any => ({
    metadata: { name, uid: name, ownerReferences: [{ controller: true, kind: 'Pod', name, uid: name }] },
    spec: { opsState: at(name).opsState },
  });
  const objects = { pod, server, killed: () => [], protected: () => [], orphans: () => [] };
  return [...decideScalePlan({ metadata: { name: 'arena' }, spec }, workload, objects).scaling.running];
}

test('a set with worlds removes its highest id, even with placement Pack', () => {
  const spec = { replicas: 2, gameServerTemplate: { volumeClaimTemplates: [{}] }, shardkit: { placement: 'Pack' } };
  expect(staying(spec, [{ node: 'a' }, { node: 'b' }, { node: 'b' }])).toEqual([0, 1]);
});

test('a packed scale-down removes canaries first', () => {
  const spec = {
    replicas: 2,
    updateStrategy: { rollingUpdate: { partition: '50%' } },
    shardkit: { placement: 'Pack' },
  };
  const canary = { node: 'c', revision: 'new' };
  expect(staying(spec, [{ node: 'a' }, { node: 'b' }, canary, canary])).toEqual([0, 1]);
});

test('the end of a surge waits for a server that has no match', () => {
  const [spec, match] = [{ replicas: 2, shardkit: { maxSurge: 1 } }, { opsState: 'Allocated' }];
  expect([staying(spec, [match, match, match], 1), staying(spec, [match, {}, match], 1)]).toEqual([
    [0, 1, 2],
    [0, 2],
  ]);
});
