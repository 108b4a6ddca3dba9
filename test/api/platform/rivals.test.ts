import { activeRivals, isInstalledIn, OPENKRUISE_GAME, standDownReason } from '../../../lib/api/platform/rivals';
import { PART_OF } from '../../../lib/api/schema/crd';

const NOW = Date.parse('2030-01-01T00:00:00Z');

function found({ labels = {}, command = '/manager', deletedAgoMs = undefined as number | undefined, replicas = 1 }) {
  const deletionTimestamp = deletedAgoMs && new Date(NOW - deletedAgoMs).toISOString();
  const metadata = { namespace: 'moved', name: OPENKRUISE_GAME.name, labels, deletionTimestamp };
  const workload: any = { metadata, spec: { replicas, template: { spec: { containers: [{ command: [command] }] } } } };
  return { rival: OPENKRUISE_GAME, workload };
}

const earlier = { labels: PART_OF, command: 'node' };
const THEIRS = /served by OpenKruiseGame \(Deployment moved\/kruise-game-controller-manager\)/;

test.each([
  { rule: 'a rival counts', workload: {}, reason: THEIRS },
  { rule: 'a rival counts at 0 replicas', workload: { replicas: 0 }, reason: THEIRS },
  { rule: 'a rival counts however long its deletion takes', workload: { deletedAgoMs: 3_600_000 }, reason: THEIRS },
  { rule: 'a rival that still has our label is no earlier release', workload: { labels: PART_OF }, reason: THEIRS },
  {
    rule: 'an earlier release counts while its pods stop',
    workload: { ...earlier, deletedAgoMs: 30_000 },
    reason: /earlier release/,
  },
  {
    rule: 'an earlier release on a lost node stops counting',
    workload: { ...earlier, deletedAgoMs: 46_000 },
    reason: /^$/,
  },
])('$rule', ({ workload, reason }) => {
  expect(standDownReason(activeRivals([found(workload)], NOW)) ?? '').toMatch(reason);
});

test('a rival is installed in its usual namespace, and in another only if its webhook says so', () => {
  const webhooks: any = { webhooks: [{ clientConfig: { service: { namespace: 'moved' } } }] };
  const namespaces = [OPENKRUISE_GAME.namespace, 'moved', 'games'];
  expect(namespaces.map((one) => isInstalledIn(OPENKRUISE_GAME, one, webhooks))).toEqual([true, true, false]);
  expect(namespaces.map((one) => isInstalledIn(OPENKRUISE_GAME, one, undefined))).toEqual([true, false, false]);
});
