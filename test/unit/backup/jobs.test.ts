import { jobNameOf, jobOf } from '../../../lib/policy/backup/job';
import { outcomeOf } from '../../../lib/policy/backup/outcome';
import { SCRIPTS } from '../../../lib/policy/backup/scripts';
import { backupTask, locateTask, restoreTask } from '../../../lib/policy/backup/tasks';

const request = (spec: object, name = 'b'): any => ({
  metadata: { namespace: 'n', name },
  spec: { server: 'a-0', ...spec },
});
const game = {
  nodeName: 'node-1',
  securityContext: { fsGroup: 5 },
  containers: [{ name: 'game', securityContext: { runAsUser: 7 } }],
};
function podOf(more: object = {}) {
  const owner = { apiVersion: 'v1', kind: 'X', name: 'b', uid: 'u' };
  const task = backupTask(request({}), ['data']);
  const job: any = jobOf({
    task,
    namespace: 'n',
    owner,
    settings: { repositorySecret: 's' },
    game,
    restricted: false,
    server: 'a-0',
    ...more,
  });
  return job.spec?.template.spec ?? job;
}

test("a backup reads the volume on the server's node, and only a restore may write it", () => {
  expect(podOf().nodeName).toBe('node-1');
  expect(podOf().containers[0].volumeMounts[1]).toMatchObject({ mountPath: '/world/data', readOnly: true });
  expect(podOf({ task: restoreTask('abcdef01', ['data']) }).containers[0].volumeMounts[1].readOnly).toBe(false);
});

test("root leaves the fsGroup out; where root is forbidden the game's user stands in, if it is known", () => {
  expect(podOf().securityContext).toMatchObject({ runAsUser: 0 });
  expect(podOf().securityContext.fsGroup).toBeUndefined();
  expect(podOf({ restricted: true }).securityContext).toMatchObject({ runAsUser: 7, fsGroup: 5, runAsNonRoot: true });
  expect(podOf({ restricted: true, game: { containers: [{ name: 'game' }] } }).reason).toBe('UnknownUser');
});

test('the kubelet finds nothing to expand in a script', () => {
  for (const script of Object.values(SCRIPTS)) expect(script).not.toMatch(/\$\$|\$\(\w+\)/);
});

test("the longest owner's name still gives a label", () => {
  expect(jobNameOf('restore', { name: 'a.'.repeat(126), uid: '0123456789' })).toMatch(/^[a-z][-a-z0-9]{1,62}$/);
});

test.each([
  { spec: {}, tags: 'backup,server=n/a-0', snapshot: '' },
  { spec: { fromServer: 'old/z-3' }, tags: 'backup,server=old/z-3', snapshot: '' },
  { spec: { from: 'known' }, tags: '', snapshot: 'abcdef01' },
  { spec: { from: 'forgotten' }, tags: 'name=n/forgotten', snapshot: '' },
  { spec: { from: '0badf00d' }, tags: 'name=n/0badf00d', snapshot: '0badf00d' },
])('a restore with $spec looks for the right snapshot', ({ spec, tags, snapshot }) => {
  const known = { ...request({}, 'known'), status: { snapshot: 'abcdef01', incompleteSnapshots: ['11111111'] } };
  expect(locateTask(request(spec), ['data'], [known]).env).toMatchObject({
    SHARDKIT_TAGS: tags,
    SHARDKIT_SNAPSHOT: snapshot,
    SHARDKIT_SKIP: '11111111',
  });
});

const ended = (exitCode: number, message = '') => ({ terminated: { exitCode, message } });
test.each([
  { rule: 'exit code 0 succeeds', state: ended(0), result: 'succeeded' },
  { rule: "the script's reason is kept", state: ended(1, 'reason=DiskFull\nmessage=x'), result: 'DiskFull' },
  { rule: 'a kill fails, whatever was reported', state: ended(137, 'snapshot=abcdef01'), result: 'Killed' },
  { rule: 'the deadline is named', state: ended(137), failedFor: 'DeadlineExceeded', result: 'TimedOut' },
  { rule: 'a deleted pod fails', failedFor: 'BackoffLimitExceeded', result: 'Killed' },
  { rule: 'a long run is waited for', state: { running: {} }, minutes: 50, result: 'running' },
  { rule: 'a pull gets a minute', state: { waiting: { reason: 'ErrImagePull' } }, minutes: 0.5, result: 'running' },
  { rule: 'and no more', state: { waiting: { reason: 'ErrImagePull' } }, minutes: 1, result: 'BadImage' },
  { rule: 'a pod that never comes fails', minutes: 10, result: 'NotStarted' },
])('$rule', ({ state, failedFor, minutes = 0, result }) => {
  const conditions = failedFor ? [{ type: 'Failed', status: 'True', reason: failedFor }] : [];
  const job = { metadata: { name: 'j', creationTimestamp: new Date(0).toISOString() }, status: { conditions } };
  const pods: any[] = state ? [{ status: { containerStatuses: [{ name: 'restic', state }] } }] : [];
  const outcome = outcomeOf(job, pods, minutes * 60_000);
  expect(outcome.state === 'failed' ? outcome.cause.reason : outcome.state).toBe(result);
});

test('a missing pod is blamed on a quota only once it is late', () => {
  const job = { metadata: { name: 'j', creationTimestamp: new Date(0).toISOString() } };
  expect(outcomeOf(job, [], 1000)).toEqual({
    state: 'running',
    message: 'Job j has yet to start',
    lookAgainMs: 10_000,
  });
  expect(outcomeOf(job, [], 10_000)).toMatchObject({ message: expect.stringContaining('a quota') });
});
