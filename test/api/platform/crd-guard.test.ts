import { GameServerSets } from '../../../lib/api/game-server-set';
import { NodeImages } from '../../../lib/api/image-pull/node-image';
import { KINDS } from '../../../lib/api/kinds';
import { crdGuardOf, crdRefusal, sharedRefusal } from '../../../lib/api/platform/crd-guard';
import { BESIDE_OPENKRUISE, STANDALONE } from '../../../lib/api/platform/install-mode';
import { OPENKRUISE_DAEMON, OPENKRUISE_GAME, RIVALS } from '../../../lib/api/platform/rivals';
import { sharedWith } from '../../../lib/api/platform/shared-objects';
import { crdNameOf } from '../../../lib/api/schema/crd';
import type { Kind } from '../../../lib/api/schema/kind';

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

const OF_KRUISE = [
  ['StatefulSet', 'ImagePullJob', 'NodeImage', 'ContainerRecreateRequest', 'PodProbeMarker', 'NodePodProbe'],
  ['kruise-system', 'kruise-daemon-config'],
];
const OF_GAME = [['GameServerSet', 'GameServer'], ['kruise-game-system'], { 'shardkit.dev/process': 'game-manager' }];

test.each([
  { rule: 'with no rival nothing is held as shared', rivals: [], mode: STANDALONE, held: undefined },
  { rule: 'OpenKruise alone shares no game object', rivals: [OPENKRUISE_DAEMON], mode: STANDALONE, held: OF_KRUISE },
  { rule: 'OpenKruiseGame alone shares only those', rivals: [OPENKRUISE_GAME], mode: STANDALONE, held: OF_GAME },
  { rule: 'besideOpenKruise shares nothing with OpenKruise', rivals: RIVALS, mode: BESIDE_OPENKRUISE, held: OF_GAME },
])('$rule', ({ rivals, mode, held }) => {
  const shared = sharedWith(
    rivals.map((rival) => ({ rival })),
    mode,
  );
  const selectors = crdGuardOf(new Map(), undefined, mode, shared)?.webhooks?.map((one) => one.objectSelector!);
  expect(selectors?.map((one) => one.matchExpressions?.[0].values ?? one.matchLabels)).toEqual(held);
});

test('a CRD of our own that has objects stays held beside what is shared', () => {
  const shared = sharedWith([{ rival: OPENKRUISE_GAME }], STANDALONE);
  const { webhooks } = crdGuardOf(samplesOf(['GameServerBackup']), undefined, STANDALONE, shared)!;
  expect(webhooks!.map(({ name }) => name.split('.')[0])).toEqual([
    'delete-its-objects-first',
    ...Array(3).fill('shared-with-openkruise'),
  ]);
});

test("an account of the shared one's name is free in another namespace", () => {
  const shared = sharedWith([{ rival: OPENKRUISE_GAME }], STANDALONE);
  const refusalIn = (namespace: string) =>
    sharedRefusal({ kind: 'ServiceAccount', metadata: { namespace, name: 'kruise-game-controller-manager' } }, shared);
  expect(['kruise-game-system', 'games'].map(refusalIn)).toEqual([
    expect.stringContaining('shardkit uninstall'),
    undefined,
  ]);
});
