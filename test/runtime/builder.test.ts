import { GameServerSets } from '../../lib/api/game-server-set';
import { Label } from '../../lib/api/game-server/keys';
import { setKeyOf } from '../../lib/api/kubernetes/ownership';
import { ControllerBuilder, generationChanged } from '../../lib/runtime/builder';

const object = (metadata = {}) => ({
  metadata: { namespace: 'games', name: 'a', uid: '1', generation: 1, ...metadata },
});
const inSet = (set) => object({ labels: { [Label.ownerSet]: set } });
const ownedBy = (kind, controller = true) => object({ ownerReferences: [{ kind, name: 'arena', controller }] });
const onSpec = (builder, source) => builder.for(source, { when: generationChanged });
const owns = (builder, source) => builder.owns(source, GameServerSets);
const bySet = (builder, source) => builder.watches(source, setKeyOf);

function added(wire, ...change) {
  const adds = [];
  wire(new ControllerBuilder({ add: (key, options) => adds.push({ key, ...options }) }), {
    onChange: (handler) => handler(...change),
  });
  return adds;
}

test.each([
  { rule: 'for adds a created object', wire: onSpec, now: object(), keys: ['games/a'] },
  { rule: 'for adds a deleted object', wire: onSpec, before: object(), keys: ['games/a'] },
  { rule: 'generationChanged skips a change of status', wire: onSpec, now: object(), before: object(), keys: [] },
  {
    rule: 'generationChanged passes a replacement',
    wire: onSpec,
    now: object({ uid: '2' }),
    before: object(),
    keys: ['games/a'],
  },
  { rule: 'owns adds the controller', wire: owns, now: ownedBy('GameServerSet'), keys: ['games/arena'] },
  { rule: 'owns skips an owner of another kind', wire: owns, now: ownedBy('Job'), keys: [] },
  { rule: 'owns skips an owner that is no controller', wire: owns, now: ownedBy('GameServerSet', false), keys: [] },
  {
    rule: 'watches adds the old and the new key',
    wire: bySet,
    now: inSet('new'),
    before: inSet('old'),
    keys: ['games/new', 'games/old'],
  },
  {
    rule: 'watches adds a key once for one change',
    wire: bySet,
    now: inSet('same'),
    before: inSet('same'),
    keys: ['games/same'],
  },
  { rule: 'watches skips an object that maps to no key', wire: bySet, now: object(), keys: [] },
])('$rule', ({ wire, now, before, keys }) => {
  expect(added(wire, now, before, 'games/a').map(({ key }) => key)).toEqual(keys);
});

test('passes the delay and the urgency to the queue', () => {
  const wire = (builder, source) => builder.for(source, { delayMs: 50, urgent: (now) => !now });
  expect(added(wire, undefined, object(), 'games/a')).toEqual([{ key: 'games/a', delayMs: 50, urgent: true }]);
});

test('watchesKeys maps a reported key', () => {
  const wire = (builder, source) => builder.watchesKeys(source, (node) => [`${node}/a`, `${node}/b`]);
  expect(added(wire, 'n1')).toEqual([{ key: 'n1/a' }, { key: 'n1/b' }]);
});
