import { RightsAudit } from '../support/unused-rights';

const account = { name: 'manager', namespace: 'own' };
const rule = (verb, resource, name?) => ({
  apiGroups: [''],
  resources: [resource],
  verbs: [verb],
  resourceNames: name && [name],
});
const roles = [
  { name: 'wide', namespace: undefined, account, rights: [rule('get', 'secrets'), rule('create', 'pods')] },
  { name: 'narrow', namespace: 'own', account, rights: [rule('get', 'secrets', 'cert')] },
];
const request = (verb, resource, { user = 'copy:manager', decision = 'allow', code = 200, ...ref }: any = {}): any => ({
  verb,
  user: { username: `system:serviceaccount:${user}` },
  objectRef: { resource, namespace: 'games', ...ref },
  responseStatus: { code },
  annotations: { 'authorization.k8s.io/decision': decision },
});
const [WIDE, PODS, NARROW] = ['wide: nothing used get', 'wide: nothing used create', 'narrow: nothing used get'];
const ALL = [PODS, WIDE, NARROW];
const implied = (right) => [{ role: 'wide', right, by: 'manager get secrets', why: '' }];

test.each([
  { rule: 'a request uses its right', saw: request('get', 'secrets', { name: 'cert' }), left: [PODS, NARROW] },
  {
    rule: 'and only the narrowest',
    saw: request('get', 'secrets', { namespace: 'copy', name: 'cert' }),
    left: [PODS, WIDE],
  },
  { rule: 'an apply that creates uses create', saw: request('patch', 'pods', { code: 201 }), left: [WIDE, NARROW] },
  { rule: "another's request uses nothing", saw: request('create', 'pods', { user: 'copy:other' }), left: ALL },
  { rule: 'nor does a refused one', saw: request('create', 'pods', { decision: 'forbid' }), left: ALL },
  { rule: 'nor one for a subresource', saw: request('create', 'pods', { subresource: 'eviction' }), left: ALL },
  { rule: 'nor one in another group', saw: request('create', 'pods', { apiGroup: 'other' }), left: ALL },
  {
    rule: 'an implied right needs its request',
    saw: request('list', 'pods'),
    implied: implied('create pods'),
    left: ALL,
  },
  { rule: 'and then counts', saw: request('get', 'secrets'), implied: implied('create pods'), left: [NARROW] },
  {
    rule: 'an implied right must exist',
    saw: request('list', 'pods'),
    implied: implied('get pods'),
    left: [...ALL, 'no longer has'],
  },
])('$rule', ({ saw, implied = [], left }) => {
  const audit = new RightsAudit(roles);
  audit.saw(saw);
  expect(audit.findings(implied)).toEqual(left.map((text) => expect.stringContaining(text)));
});
