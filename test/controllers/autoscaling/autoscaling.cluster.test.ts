import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BackupLabel } from '../../../lib/api/backup';
import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { Claims } from '../../../lib/api/kubernetes/resources';
import { attempt, eventually, kubectl, useScope } from '../../support';
import { clientOf, matchmakerOf } from '../../support/allocation';
import { claimSpec } from '../../support/claims';
import { gameSets } from '../../support/game-sets';

const scope = useScope();
const { make, edit, tell, settled, ids } = gameSets(scope);
const scaling = (autoscaling, more = {}) => ({
  spec: { shardkit: { autoscaling: { max: 10, ...autoscaling }, protection: {}, ...more } },
});
const replicasOf = async (name) => (await scope.get(GameServerSets, name)).spec.replicas;
const opsStates = async (name) =>
  (await scope.list(GameServers, `game.kruise.io/owner-gss=${name}`)).map(({ spec }) => spec.opsState).sort();

test.concurrent('the buffer refills at once up to max, and shrinks only after the settling time', async () => {
  // Which id a packed set removes depends on the scheduler.
  await make('buffer', scaling({ idle: 2, max: 4, settleSeconds: 4 }, { placement: 'Spread' }));
  expect(await ids('buffer')).toEqual([0, 1]);
  await Promise.all([0, 1].map((id) => tell(`buffer-${id}`, { opsState: 'Allocated' })));
  await settled('buffer', [0, 1, 2, 3]);
  await tell('buffer-3', { opsState: 'Allocated' });

  const releasedAtMs = Date.now();
  await Promise.all([0, 1].map((id) => tell(`buffer-${id}`, { opsState: 'None' })));
  await eventually(async () => expect(await replicasOf('buffer')).toBe(3));
  expect(Date.now() - releasedAtMs).toBeGreaterThanOrEqual(4000);
  await settled('buffer', [0, 1, 3]);
});

test.concurrent.each(['Shrink', 'Replace'])(
  'under %s, a finished server retires while the buffer refills',
  async (onKill) => {
    const name = onKill.toLowerCase();
    await make(name, scaling({ idle: 2, settleSeconds: 3600 }, { onKill }));
    const { uid } = (await tell(`${name}-0`, { opsState: 'WaitToBeDeleted' })).metadata;
    await tell(`${name}-1`, { opsState: 'Allocated' });
    await eventually(async () => expect(await opsStates(name)).toEqual(['Allocated', 'None', 'None']));
    expect((await scope.find(GameServers, `${name}-0`))?.metadata.uid).not.toBe(uid);
  },
);

test.concurrent('idle servers on a cordoned node do not count towards the buffer', async () => {
  const [node] = await scope.addNodes(1);
  await make('cordon', { ...scaling({ idle: 1 }), pool: scope.pool });
  await kubectl(['cordon', node]);
  await eventually(async () => expect(await replicasOf('cordon')).toBe(2));
});

test.concurrent('a set sleeps at zero, wakes for callers, and sleeps again', async () => {
  await make('zero', scaling({ idle: 0, settleSeconds: 0 }));
  expect(await ids('zero')).toEqual([]);
  const client = await clientOf(scope, await matchmakerOf(scope));
  const matches = await Promise.all([0, 1, 2].map(() => client.allocate({ set: 'zero', waitSeconds: 60 })));
  expect(new Set(matches.map(({ name }) => name)).size).toBe(3);
  await Promise.all(matches.map((match) => client.end(match)));
  await settled('zero', []);
});

test.concurrent('a schedule in its time zone begins and ends, and an unused buffer is dropped', async () => {
  await make('event', scaling({ idle: 1, settleSeconds: 0, sleepAfterSeconds: 1 }));
  await settled('event', []);
  const sizes = new Set();
  await scope.watch(GameServerSets, ({ metadata, spec }) => metadata.name === 'event' && sizes.add(spec.replicas));
  const start = new Date(Date.now() + 2000 + 9 * 3_600_000).toISOString().slice(0, 19);
  await edit('event', {
    shardkit: { autoscaling: { schedules: [{ start, timeZone: 'Asia/Tokyo', durationSeconds: 8, min: 3 }] } },
  });
  await eventually(() => sizes.has(3));
  await settled('event', []);
});

test.concurrent("KEDA's scaler answers grpcurl, and counts a wanted server once", async () => {
  const proto = join(scope.dir, 'scaler.proto');
  writeFileSync(
    proto,
    `syntax = "proto3"; package externalscaler;
    service ExternalScaler {
      rpc IsActive(Ref) returns (Active); rpc StreamIsActive(Ref) returns (stream Active);
      rpc GetMetricSpec(Ref) returns (Specs); rpc GetMetrics(Ask) returns (Values);
    }
    message Ref { string name = 1; string namespace = 2; map<string, string> scalerMetadata = 3; }
    message Active { bool result = 1; }
    message Spec { string metricName = 1; int64 targetSize = 2; }
    message Specs { repeated Spec metricSpecs = 1; }
    message Ask { Ref scaledObjectRef = 1; string metricName = 2; }
    message Value { string metricName = 1; int64 metricValue = 2; }
    message Values { repeated Value metricValues = 1; }`,
  );
  const call = async (method, body) => {
    const target = [`127.0.0.1:${scope.game.launch.ports.scaler}`, `externalscaler.ExternalScaler/${method}`];
    const flags = [
      '-plaintext',
      '-emit-defaults',
      '-import-path',
      scope.dir,
      '-proto',
      'scaler.proto',
      '-d',
      JSON.stringify(body),
    ];
    const { code, stdout, stderr } = await attempt('grpcurl', [...flags, ...target]);
    return code === 0 ? JSON.parse(stdout || 'null') : stderr;
  };
  const ref = (scalerMetadata, name = 'keda') => ({ ...scope.ref(name), scalerMetadata });
  const wanted = async (...of: Parameters<typeof ref>) =>
    (await call('GetMetrics', { scaledObjectRef: ref(...of) })).metricValues[0].metricValue;

  const hook = { 'gs-sync/busy': 'true' };
  const template = { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec() }] };
  await make('keda', {
    replicas: 3,
    template,
    podLabels: hook,
    spec: { lifecycle: { preDelete: { labelsHandler: hook } } },
  });
  await tell('keda-0', { opsState: 'Allocated' });
  await tell('keda-1', { opsState: 'WaitToBeDeleted' });
  await eventually(async () => expect(await wanted({ minAvailable: '3' })).toBe('5'));
  expect(await wanted({ gameServerSet: 'keda' }, 'other')).toBe('2');
  await edit('keda', { replicas: 2 });
  await eventually(async () => expect((await scope.get(GameServers, 'keda-1')).status.currentState).toBe('PreDelete'));
  expect(await wanted({})).toBe('2');

  // A server that a restore keeps stopped does not count as idle.
  expect(await wanted({ minAvailable: '1' })).toBe('2');
  await scope.patch(Claims, 'data-keda-2', { metadata: { labels: { [BackupLabel.halfRestored]: 'keda-2' } } });
  await eventually(async () => expect(await wanted({ minAvailable: '1' })).toBe('3'));

  expect(await call('GetMetricSpec', ref({}))).toEqual({
    metricSpecs: [{ metricName: 'gssReplicas', targetSize: '1' }],
  });
  expect(await call('IsActive', ref({}))).toEqual({ result: true });
  expect(await call('StreamIsActive', ref({}))).toBeNull();
  expect(await call('IsActive', ref({ minAvailable: '30%' }))).toContain('minAvailable must be');
  expect(await call('IsActive', ref({}, 'absent'))).toContain('NotFound');
});
