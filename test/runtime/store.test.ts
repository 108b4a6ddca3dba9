import fc from 'fast-check';
import { selects } from '../../lib/runtime/cache/selection';
import { Store } from '../../lib/runtime/cache/store';

const object = (name: string, version: number | string, { uid = name, labels = {} } = {}): any => ({
  metadata: { name, uid, resourceVersion: String(version), labels },
});

function storeOf(transform = (whole: any) => whole) {
  const errors: string[] = [];
  const store = new Store<any>(transform, (_, key) => errors.push(key));
  const shown: string[] = [];
  store.onChange((now, before) =>
    shown.push(`${(now ?? before).metadata.name}:${now?.metadata.resourceVersion ?? '-'}`),
  );
  const list = (objects: any[], version: number, beforeList = store.snapshot()) =>
    store.replace(
      objects.map((item) => store.entryOf(item)),
      String(version),
      beforeList,
    );
  return { store, shown, errors, list };
}

test('versions are compared as numbers, beyond 2^53 too', () => {
  const { store, shown } = storeOf();
  for (const version of ['9', '10', '9007199254740992', '9007199254740993', '99']) {
    store.written(object('a', version), true);
  }
  expect(shown).toEqual(['a:9', 'a:10', 'a:9007199254740992', 'a:9007199254740993']);
});

test('a relist reports only differences, and handlers run after all of it is stored', () => {
  const { store, shown, list } = storeOf();
  list([object('same', 1), object('changed', 2), object('gone', 3)], 3);
  shown.length = 0;
  const seen = new Set<string>();
  store.onChange(() => seen.add(String(store.values().map(({ metadata }) => metadata.name))));
  seen.clear();
  list([object('same', 1), object('changed', 4), object('new', 5)], 6);
  expect(shown).toEqual(['changed:4', 'new:5', 'gone:-']);
  expect([...seen]).toEqual(['same,changed,new']);
});

test('a list does not undo what we wrote while it was in flight', () => {
  const { store, list } = storeOf();
  const listed = [object('changed', 1), object('deleted', 2), object('left', 3)];
  list(listed, 3);
  const beforeList = store.snapshot();
  store.written(object('changed', 5), true);
  store.written(object('new', 6), true);
  store.written(object('left', 7), false);
  store.deleted({ name: 'deleted' }, 'deleted');
  list(listed, 4, beforeList);
  expect(store.values()).toEqual([object('changed', 5), object('new', 6)]);
});

test('a list from a restored etcd wins, though its versions are lower', () => {
  const { store, list } = storeOf();
  list([object('a', 900), object('b', 901)], 901);
  list([object('a', 5)], 10);
  expect(store.values()).toEqual([object('a', 5)]);
});

test('callers that pass the same function share one index', () => {
  const { store } = storeOf();
  const byName = ({ metadata }) => metadata.name;
  expect(store.index(byName)).toBe(store.index(byName));
  expect(store.index(({ metadata }) => metadata.uid)).not.toBe(store.index(byName));
});

test('an index follows changes, and includes objects that were stored before it was made', () => {
  const { store } = storeOf();
  store.observed(object('a', 1, { labels: { x: '', y: '' } }), false);
  const index = store.index(({ metadata }) => Object.keys(metadata.labels));
  store.observed(object('b', 2, { labels: { x: '' } }), false);
  expect(['x', 'y', 'z'].map((key) => index.count(key))).toEqual([2, 1, 0]);
  store.observed(object('a', 3, { labels: { x: '', z: '' } }), false);
  store.observed(object('b', 4), true);
  expect([[...index.keys()], index.get('x')]).toEqual([['x', 'z'], [store.get('a')]]);
});

test('a transform or handler that throws affects only that object', () => {
  const { store, errors, list } = storeOf((whole) => (whole.metadata.name === 'odd' ? JSON.parse('{') : whole));
  store.onChange(({ metadata }) => metadata.name === 'worse' && JSON.parse('{'));
  list([object('odd', 1), object('worse', 2), object('fine', 3)], 3);
  expect([errors, store.size]).toEqual([['odd', 'worse'], 2]);
});

test('in any order of write responses and watch events, the store shows our writes, never regresses, and converges', () => {
  const step = fc.record({ action: fc.constantFrom('in', 'in', 'out', 'delete'), ours: fc.boolean() });
  const property = fc.property(fc.array(step), fc.infiniteStream(fc.nat(3)), (steps, choices) => {
    const { store } = storeOf();
    const events: (() => void)[] = [];
    const answers: (() => void)[] = [];
    const shown = () => Number(store.get('a')?.metadata.resourceVersion ?? Infinity);
    let live: { uid: string; selected: boolean } | undefined;
    let [version, floor, expected] = [0, 0, Infinity];
    for (const { action, ours } of steps) {
      if (action === 'delete' && !live) continue;
      const [at, selected, uid] = [++version, action === 'in', live?.uid ?? `uid-${version}`];
      const held = live?.selected;
      if (selected || held) events.push(() => store.observed(object('a', at, { uid }), !selected));
      if (ours) {
        answers.push(() => {
          if (action === 'delete') store.deleted({ name: 'a' }, uid);
          else store.written(object('a', at, { uid }), selected);
          if (action === 'delete') expect(store.get('a')?.metadata.uid).not.toBe(uid);
          else expect(shown()).toBeGreaterThanOrEqual(at);
        });
      }
      live = action === 'delete' ? undefined : { uid, selected };
      expected = selected ? at : Infinity;
    }
    store.onChange((now) => {
      if (!now) return;
      expect(shown()).toBeGreaterThan(floor);
      floor = shown();
    });
    while (events.length + answers.length > 0) {
      const choice = choices.next().value!;
      (answers.splice(choice, 1)[0] ?? events.shift() ?? answers.shift())!();
    }
    expect(shown()).toBe(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  [{ labelSelector: 'set' }, true],
  [{ labelSelector: '!set' }, false],
  [{ labelSelector: 'set=arena, a.io/zone==eu' }, true],
  [{ labelSelector: 'set!=arena' }, false],
  [{ labelSelector: 'absent!=x,!constructor' }, true],
  [{ labelSelector: 'set in (lobby, arena),a.io/zone notin (us)' }, true],
  [{ labelSelector: 'absent in (x)' }, false],
  [{ fieldSelector: 'spec.nodeName=n1,status.phase!=Failed' }, true],
  [{ fieldSelector: 'spec.nodeName=' }, false],
  [{ namespace: 'other' }, false],
])('%j selects the pod: %s', (selection, selected) => {
  const metadata = { namespace: 'games', labels: { set: 'arena', 'a.io/zone': 'eu' } };
  expect(selects(selection)({ metadata, spec: { nodeName: 'n1' } } as any)).toBe(selected);
});
