import { Label } from '../../../lib/api/game-server/keys';
import { PROTECTED_LABEL } from '../../../lib/api/protection';
import { FILES_ANNOTATION, FILES_DIGEST_ANNOTATION } from '../../../lib/api/stateful-set/files';
import { filesRecord, storedFilesOf } from '../../../lib/controllers/stateful-set/policy/files';
import { explain } from '../../../lib/explain/why';
import { digestOf } from '../../../lib/support/equality';
import { simulate } from '../../support/stand-ins/simulation';
import { type Manifest, WorkloadModel } from './workload-model';

const mounted = {
  volumes: [{ name: 'files', configMap: { name: 'arena-files' } }],
  container: {
    volumeMounts: [
      { name: 'files', mountPath: '/all', subPath: '_all' },
      { name: 'files', mountPath: '/own', subPathExpr: '$(FILES_OF_POD)_own' },
    ],
  },
};
const texts = (all: string, own: string): Manifest => {
  const files = [
    { path: '/all', digest: all },
    { path: '/own', digests: { ...[...own] } },
  ];
  const selector = { matchLabels: { [Label.ownerSet]: 'arena' } };
  return { spec: { selector, shardkit: { spareProtected: true, files } } };
};
const running = (rollingUpdate = {}) =>
  WorkloadModel.running({
    ...{ replicas: 3, ...mounted, ...texts('x', 'abc') },
    rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible', unorderedUpdate: {}, ...rollingUpdate },
  });
const why = ({ set, pods, nowMs }: WorkloadModel, id: number) =>
  explain({ name: `arena-${id}`, namespace: 'games', workload: set, pods: [...pods.values()], nowMs }).reasons;

test.each([
  {
    rule: 'an edit of a shared file recreates every server',
    to: texts('y', 'abc'),
    recreated: [2, 1, 0],
    reason: 'Updated',
  },
  { rule: "an edit of one id's file recreates that server", to: texts('x', 'aBc'), recreated: [1], reason: 'Updated' },
  { rule: 'adding an id restarts nothing', to: { replicas: 4, ...texts('x', 'abcd') }, reason: 'Updated' },
  { rule: "dropping an id's file does not restart its server", to: texts('x', 'ab'), reason: 'Updated' },
  { rule: 'opting out restarts nothing', to: { spec: { shardkit: {} } }, reason: 'Updated' },
  {
    rule: 'a server with a new image and a new file is recreated',
    to: { image: 'game:2', ...texts('x', 'aBc') },
    recreated: [1],
  },
  {
    rule: 'a partition holds back a file edit',
    strategy: { partition: 2 },
    to: texts('y', 'abc'),
    recreated: [2],
    reason: 'Partitioned',
  },
  { rule: 'a pause holds back a file edit', strategy: { paused: true }, to: texts('y', 'abc'), reason: 'Paused' },
])('$rule', ({ strategy, to, recreated = [], reason = 'Updated' }) => {
  const model = running(strategy).edit(to).settle();
  expect([model.written('delete'), model.condition('RolledOut').reason]).toEqual([recreated, reason]);
});

test('the set is neither Ready nor RolledOut from the edit until the new pod has stayed up', () => {
  const model = running().edit(texts('x', 'aBc'));
  for (let round = 0; round < 6; round++) {
    model.pass().kubelet();
    expect(['Ready', 'RolledOut'].map((type) => model.condition(type).status)).toEqual(['False', 'False']);
  }
  expect(model.settle().set.status).toMatchObject({ updatedReplicas: 3 });
});

test('each server must stay up before the next gets its new file', () => {
  const model = running().edit(texts('x', 'ABc'));
  for (let round = 0; round < 10; round++) model.pass().kubelet();
  expect(model.written('delete')).toEqual([1]);
});

test('a protected server keeps its old file, and `why` names the file', () => {
  const model = running({ partition: 1 }).label(2, { [PROTECTED_LABEL]: 'true' });
  expect(model.edit(texts('y', 'abc')).settle().written('delete')).toEqual([1, 0]);
  expect(model.set.status.updatedReplicas).toBe(2);
  expect(why(model, 2)).toMatchObject([{ message: expect.stringContaining('it has an older text of /all') }]);
});

test.each([
  { rule: "does not block edits of other servers' own files", to: texts('x', 'aBC'), recreated: [2, 1] },
  { rule: 'blocks the edit of a shared file that it already has', to: texts('y', 'abc'), fresh: true, recreated: [] },
])('an unready, protected server $rule', ({ to, fresh, recreated }) => {
  const model = running({ paused: true }).edit(to);
  if (fresh) model.pods.delete(0);
  const metadata = { labels: { [PROTECTED_LABEL]: 'true' }, annotations: { [simulate.unready]: 'true' } };
  model.settle().patch(0, { metadata }).kubelet();
  model.edit({ rollingUpdate: { paused: false } });
  expect(model.settle().written('delete')).toEqual(recreated);
});

test('InPlaceOnly reports that a file edit needs a new pod', () => {
  const model = running({ podUpdatePolicy: 'InPlaceOnly' }).edit(texts('x', 'aBc')).settle();
  expect(model.writes).toEqual([]);
  expect(model.condition('Stalled').message).toMatch(/^pod arena-1 .*the new text of \/own needs a new pod/);
});

test.each([
  { rule: "the set's digests, if the ConfigMap matches the set", inStep: true, record: { '/all': 'x', '/own': 'b' } },
  {
    rule: "the digests of the ConfigMap's content otherwise",
    inStep: false,
    record: { '/all': digestOf('old'), '/own': digestOf('1') },
  },
])('a pod without recorded digests counts as updated, and is annotated with $rule', ({ inStep, record }) => {
  const model = running().patch(1, { metadata: { annotations: { [FILES_ANNOTATION]: null } } });
  const podIndex = model.podIndex();
  expect(podIndex.slot(1)).toMatchObject({ updated: true, needsFilesRecord: true });
  const annotations = inStep ? { [FILES_DIGEST_ANNOTATION]: podIndex.settings.filesDigest } : undefined;
  const stored = storedFilesOf({ metadata: { annotations }, data: { _all: 'old', 'arena-1_own': '1' } });
  expect(JSON.parse(filesRecord(model.pods.get(1), 1, podIndex.settings, stored)[FILES_ANNOTATION]!)).toEqual(record);
});
