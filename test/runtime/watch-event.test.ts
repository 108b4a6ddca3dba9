import { parseWatchEvent } from '../../lib/runtime/cache/watch-event';

const managedFields = [{ manager: 'a', fieldsV1: { 'k:{"name":"x"}': {} } }, { manager: 'b' }];
const withoutThem = (event: any) => ({
  ...event.object,
  metadata: { ...event.object.metadata, managedFields: undefined },
});

test.each([
  { rule: 'an ordinary object', metadata: { managedFields, name: 'a' } },
  { rule: 'an object without them', metadata: { name: 'a' } },
  { rule: 'their end marker inside a key', metadata: { managedFields: [{ fieldsV1: { 'f:a}]}}}': {} } }], name: 'a' } },
  {
    rule: 'their name in an annotation',
    metadata: { annotations: { a: JSON.stringify({ managedFields }) }, managedFields },
  },
  { rule: "a template's, and none of its own", metadata: {}, spec: { template: { metadata: { managedFields } } } },
  { rule: "a template's, ahead of its own", data: { managedFields }, metadata: { managedFields } },
])('nothing but managedFields is lost from $rule', ({ rule, ...object }) => {
  const event = { type: 'ADDED', object: { ...object, status: { conditions: [{ type: 'Ready' }] } } };
  expect(withoutThem(parseWatchEvent(JSON.stringify(event)))).toEqual(withoutThem(event));
});
