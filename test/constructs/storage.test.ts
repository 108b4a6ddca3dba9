import { PersistentVolumeClaim } from 'cdk8s-plus-27';
import { AdvancedStatefulSet, ServerTemplate } from 'shardkit';
import { claimNamesOf } from '../../lib/api/backup/scope';
import { GameServerSets } from '../../lib/api/game-server-set';
import { errorsOf } from '../../lib/api/schema/validate';
import { formatFieldError } from '../../lib/support/field-error';
import * as manifests from '../support/plan-cases';
import { arena, newChart } from './charts';

const existing = { existingClaim: 'old-world', path: '/data' };
const copy = (dataSource: any) => ({ size: '1Gi', path: '/data', dataSource });

test('an existing claim is mounted and backed up beside the claims of templates', () => {
  const storage = [existing, { name: 'logs', size: '1Gi', path: '/logs' }];
  const { spec, game } = arena({ storage, backup: { repositorySecret: 'worlds', volumes: ['data', 'logs'] } });
  expect(spec().shardkit.existingClaims).toEqual([{ volume: 'data', claimName: 'old-world' }]);
  expect(game().volumeMounts).toContainEqual({ name: 'data', mountPath: '/data' });
  expect(claimNamesOf(spec(), 'arena-0')).toEqual(['logs-arena-0', 'old-world']);
});

test('an existing claim may be given as its construct', () => {
  const chart = newChart();
  const claim = new PersistentVolumeClaim(chart, 'world');
  const { spec } = arena({ storage: { ...existing, existingClaim: claim } }, chart);
  expect(spec().shardkit.existingClaims[0].claimName).toBe(claim.name);
});

test.each([
  ['VolumeSnapshot', undefined, 'dataSource', 'snapshot.storage.k8s.io'],
  ['PersistentVolumeClaim', undefined, 'dataSource', undefined],
  ['Download', 'example.com', 'dataSourceRef', 'example.com'],
])('a source of kind %s goes into the field in which Kubernetes keeps it', (kind, given, field, apiGroup) => {
  const { spec } = arena({ storage: copy({ kind, name: 'old', apiGroup: given }) });
  expect(spec().gameServerTemplate.volumeClaimTemplates[0].spec[field]).toEqual({ apiGroup, kind, name: 'old' });
});

test.each<[any, string]>([
  [{ storage: existing, replicas: 2 }, 'replicas must be 0 or 1'],
  [{ storage: existing, autoscaling: { max: 2, idle: 1 } }, 'autoscaling.max must be 0 or 1'],
  [{ storage: { ...existing, size: '1Gi' } }, 'storage.size cannot go with existingClaim'],
  [{ storage: { ...existing, existingClaim: 'Old World' } }, 'storage.existingClaim must be a name'],
  [{ storage: { ...existing, existingClaim: null } }, 'storage.existingClaim must be a name'],
  [{ storage: [existing, { ...existing, name: 'more', path: '/more' }] }, 'is used twice'],
  [{ storage: { existingClaim: 'old-world' } }, 'is mounted nowhere'],
  [{ storage: existing, target: 'OpenKruiseGame', replicas: 1 }, "storage.existingClaim needs shardkit's"],
  [{ storage: copy({ kind: 'Snapshot', name: 'old' }) }, 'storage.dataSource.kind must be VolumeSnapshot or'],
  [{ storage: copy({ kind: 'VolumeSnapshot' }) }, 'storage.dataSource.name must be a name'],
])('refuses %j', (props, message) => {
  expect(() => arena(props).spec()).toThrow(message);
});

test('a ServerTemplate and an AdvancedStatefulSet reject an existing claim', () => {
  const props = { image: 'arena:1', ports: [{ port: 7777 }], storage: existing };
  expect(() => new ServerTemplate(newChart(), 'arena', props)).toThrow('would fit only one server');
  expect(() => new AdvancedStatefulSet(newChart(), 'arena', props)).toThrow('is for game servers');
});

test.each([
  ['world', 'old-world', 'is also the name of a volume or a claim template'],
  ['data', 'world-arena-0', "would also be made from one of the set's claim templates"],
])('a manifest with the template "world" cannot put volume %s on claim %s', (volume, claimName, message) => {
  const shardkit = { existingClaims: [{ volume, claimName }] };
  const set = manifests.arena({ replicas: 1, claims: [manifests.world()], shardkit });
  expect(errorsOf(GameServerSets, set).map(formatFieldError)).toEqual([expect.stringContaining(message)]);
});
