import { Label } from '../../../lib/api/game-server/keys';
import { jobNameOf, jobOf } from '../../../lib/controllers/backup/policy/job';
import { jobStateOf } from '../../../lib/controllers/backup/policy/job-state';
import { SCRIPTS } from '../../../lib/controllers/backup/policy/scripts';
import { backupTask, restoreTask } from '../../../lib/controllers/backup/policy/tasks';
import { serverLevelOf, withSharedLevel } from '../../../lib/controllers/game-server/policy/selinux';

const request: any = { metadata: { namespace: 'n', name: 'b' }, spec: { server: 'a-0' } };
const saving = (excludes: string[] = []) =>
  backupTask(request, { volumes: ['data'], excludes, world: 'w', restores: [], readBack: false });
const game = {
  nodeName: 'node-1',
  securityContext: { fsGroup: 5 },
  containers: [{ name: 'game', securityContext: { runAsUser: 7 } }],
};
function podOf(more: object = {}) {
  const owner = { apiVersion: 'v1', kind: 'X', name: 'b', uid: 'u' };
  const job: any = jobOf({
    task: saving(),
    namespace: 'n',
    owner,
    settings: { repositorySecret: 's' },
    game,
    restricted: false,
    server: { name: 'a-0', claims: ['data-a-0'], level: 's0:c1,c2' },
    ...more,
  });
  return job.spec?.template.spec ?? job;
}

test("a backup reads the volume on the server's node, and only a restore may write it", () => {
  expect(podOf().nodeName).toBe('node-1');
  expect(podOf().containers[0].volumeMounts[1]).toMatchObject({ mountPath: '/world/data', readOnly: true });
  expect(podOf({ task: restoreTask(request, ['data'], []) }).containers[0].volumeMounts[1].readOnly).toBe(false);
});

test("a Job as root has no fsGroup; where root is forbidden it runs as the game's user, if that is known", () => {
  expect(podOf().securityContext).toMatchObject({ runAsUser: 0 });
  expect(podOf().securityContext.fsGroup).toBeUndefined();
  expect(podOf({ restricted: true }).securityContext).toMatchObject({ runAsUser: 7, fsGroup: 5, runAsNonRoot: true });
  expect(podOf({ restricted: true, game: { containers: [{ name: 'game' }] } }).reason).toBe('UnknownUser');
});

test('the kubelet finds nothing to expand in a script', () => {
  for (const script of Object.values(SCRIPTS)) expect(script).not.toMatch(/\$\$|\$\(\w+\)/);
});

test("a Job's name is a valid label value even for the longest owner name", () => {
  expect(jobNameOf('restore', { name: 'a.'.repeat(126), uid: '0123456789' })).toMatch(/^[a-z][-a-z0-9]{1,62}$/);
});

test('a Job takes the SELinux level of the pod whose volume it mounts', () => {
  const pod: any = {
    metadata: { namespace: 'n', name: 'a-0', labels: { [Label.ownerSet]: 'a' } },
    spec: { ...game, volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data-a-0' } }] },
  };
  const levelOf = (game) => podOf({ game }).securityContext.seLinuxOptions.level;
  const own = { ...pod, spec: { ...pod.spec, securityContext: { seLinuxOptions: { level: 's0:c7,c8' } } } };
  expect(levelOf(withSharedLevel(pod, undefined).spec)).toBe(serverLevelOf(pod.metadata));
  expect(levelOf(withSharedLevel(pod, 's0:c5,c6').spec)).toBe('s0:c5,c6');
  expect(levelOf(withSharedLevel(own, 's0:c5,c6').spec)).toBe('s0:c7,c8');
  // A pod from an earlier release has a random level, and a stopped server will get the known one.
  expect([levelOf(game), levelOf({ ...game, nodeName: undefined })]).toEqual(['s0', 's0:c1,c2']);
});

test('the kubelet expands nothing in an excluded path', () => {
  const { env } = podOf({ task: saving(['*/$(RESTIC_PASSWORD)']) }).containers[0];
  expect(env.find(({ name }) => name === 'SHARDKIT_EXCLUDE').value).toContain('*/$$(RESTIC_PASSWORD)');
});

const ended = (exitCode: number, message = '') => ({ terminated: { exitCode, message } });
test.each([
  { rule: 'exit code 0 succeeds', state: ended(0), result: 'succeeded' },
  { rule: "the script's reason is kept", state: ended(1, 'reason=DiskFull\nmessage=x'), result: 'DiskFull' },
  { rule: 'a kill fails, whatever was reported', state: ended(137, 'snapshot=abcdef01'), result: 'Killed' },
  { rule: 'the deadline is named', state: ended(137), failedFor: 'DeadlineExceeded', result: 'TimedOut' },
  { rule: 'a deleted pod fails', failedFor: 'BackoffLimitExceeded', result: 'Killed' },
  { rule: 'a long run is waited for', state: { running: {} }, minutes: 50, result: 'running' },
  {
    rule: 'a failing image pull is tolerated for a minute',
    state: { waiting: { reason: 'ErrImagePull' } },
    minutes: 0.5,
    result: 'running',
  },
  {
    rule: 'a pull fails after a minute',
    state: { waiting: { reason: 'ErrImagePull' } },
    minutes: 1,
    result: 'BadImage',
  },
  { rule: 'a Job that never gets a pod fails', minutes: 10, result: 'NotStarted' },
])('$rule', ({ state, failedFor, minutes = 0, result }) => {
  const conditions = failedFor ? [{ type: 'Failed', status: 'True', reason: failedFor }] : [];
  const job = { metadata: { name: 'j', creationTimestamp: new Date(0).toISOString() }, status: { conditions } };
  const pods: any[] = state ? [{ status: { containerStatuses: [{ name: 'restic', state }] } }] : [];
  const outcome = jobStateOf(job, pods, minutes * 60_000);
  expect(outcome.state === 'failed' ? outcome.cause.reason : outcome.state).toBe(result);
});

test('a missing pod is blamed on a quota only once it is late', () => {
  const job = { metadata: { name: 'j', creationTimestamp: new Date(0).toISOString() } };
  expect(jobStateOf(job, [], 1000)).toEqual({
    state: 'running',
    message: 'Job j has yet to start',
    requeueAtMs: 10_000,
  });
  expect(jobStateOf(job, [], 10_000)).toMatchObject({ message: expect.stringContaining('a quota') });
});

test("a Job on its game's node, which may be full, gets a default limit and no default request", () => {
  const podDefaults = { resources: { requests: { cpu: '1' }, limits: { memory: '2Gi' } } };
  const resourcesOf = (more: object) => podOf({ podDefaults, ...more }).containers[0].resources;
  expect(resourcesOf({})).toEqual({ requests: { cpu: '0', memory: '0' }, limits: { memory: '2Gi' } });
  expect(resourcesOf({ game: { ...game, nodeName: undefined } })).toEqual(podDefaults.resources);
});
