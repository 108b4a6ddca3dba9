import { crdNameOf } from '../../../lib/api/schema/crd';
import { crdGuardOf, crdRefusal } from '../../../lib/api/platform/crd-guard';
import { STANDALONE } from '../../../lib/api/platform/install-mode';
import type { Kind } from '../../../lib/api/schema/kind';
import { KINDS } from '../../../lib/api/kinds';
import { GameServerSets } from '../../../lib/api/game-server-set/schema';
import { NodeImages } from '../../../lib/api/image-pull/node-image';

const samplesOf = (kinds: readonly string[]) =>
  new Map<Kind, any>(
    KINDS.filter(({ kind }) => kinds.includes(kind)).map((kind) => [kind, { namespace: 'games', name: 'arena' }]),
  );
const ALL = KINDS.map(({ kind }) => kind);

test.each([
  { rule: 'no objects need no guard', exist: [], held: [] },
  { rule: "the managers' own objects need none", exist: ['PortClaim', 'NodeImage', 'NodePodProbe'], held: [] },
  { rule: 'they are held beside a set', exist: ['GameServerSet', 'PortClaim'], held: ['GameServerSet', 'PortClaim'] },
  { rule: 'a backup is held without its set', exist: ['GameServerBackup'], held: ['GameServerBackup'] },
  { rule: 'every kind can be held', exist: ALL, held: ALL },
])('$rule', ({ exist, held }) => {
  const samples = samplesOf(exist);
  expect(KINDS.filter((kind) => crdRefusal(crdNameOf(kind), samples, STANDALONE)).map(({ kind }) => kind)).toEqual(
    held,
  );

  const selector = crdGuardOf(samples, undefined, STANDALONE)?.webhooks?.[0].objectSelector;
  const free = selector ? selector.matchExpressions?.[0].values : ALL;
  // The API server refuses NotIn with no values.
  expect(free).not.toEqual([]);
  expect(ALL.filter((kind) => !free?.includes(kind))).toEqual(held);
});

test('a refusal names an object, and tells the user to delete only what the managers would not make again', () => {
  const refusal = crdRefusal(crdNameOf(NodeImages), samplesOf([GameServerSets.kind, NodeImages.kind]), STANDALONE);
  expect(refusal).toContain('would delete every NodeImage, such as games/arena');
  expect(refusal).toContain('`kubectl delete gameserversets.game.kruise.io --all ');
});
