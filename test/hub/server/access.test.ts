import { Keyring } from '../../../lib/hub/server/access/keyring';
import { personOf } from '../../../lib/hub/server/access/oidc';
import { Permissions } from '../../../lib/hub/server/access/permissions';
import { clientAddressOf } from '../../../lib/hub/server/http/input';

const permissionsOf = (subject: any) =>
  Permissions.of({ groups: [], ...subject }, [
    { role: 'admin', users: ['ada'], clusters: ['eu'], namespaces: ['games'] },
    { role: 'viewer', users: ['ada'], clusters: ['us'], namespaces: ['lab'] },
    { role: 'operator', groups: ['ops'], tokens: ['bot'], clusters: ['*'], namespaces: ['games'] },
  ]);

test.each([
  { rule: 'a role holds those below it', kind: 'user', name: 'ada', asks: 'viewer eu games', allowed: true },
  { rule: 'and none above', kind: 'user', name: 'ada', asks: 'operator us lab', allowed: false },
  { rule: 'two grants do not mix', kind: 'user', name: 'ada', asks: 'viewer us games', allowed: false },
  {
    rule: 'a group gives its role',
    kind: 'user',
    name: 'x',
    groups: ['ops'],
    asks: 'operator us games',
    allowed: true,
  },
  { rule: 'every cluster is not every namespace', kind: 'token', name: 'bot', asks: 'viewer eu lab', allowed: false },
  { rule: 'a user is not the token of that name', kind: 'user', name: 'bot', asks: 'viewer eu games', allowed: false },
  { rule: 'nor the group', kind: 'user', name: 'ops', asks: 'viewer eu games', allowed: false },
  { rule: 'a token is not the user of that name', kind: 'token', name: 'ada', asks: 'viewer eu games', allowed: false },
])('$rule', ({ rule, asks, allowed, ...subject }) => {
  expect(permissionsOf(subject).allows(...(asks.split(' ') as ['viewer', string, string]))).toBe(allowed);
});

test('a token that two hold is good for neither, and one that stays is not disturbed', () => {
  const keyring = new Keyring();
  const [eu, bot] = [
    { kind: 'cluster', name: 'eu', token: 'a' },
    { kind: 'token', name: 'bot', token: 'b' },
  ] as const;
  keyring.replace([eu, bot]);
  const keys = [keyring.find('cluster', 'a')!, keyring.find('token', 'b')!];
  expect(keyring.replace([eu, bot, { kind: 'cluster', name: 'us', token: 'b' }]).map(({ name }) => name)).toEqual([
    'bot',
    'us',
  ]);
  expect(keys.map(({ ended }) => ended.aborted)).toEqual([false, true]);
  expect([keyring.find('token', 'b'), keyring.find('cluster', 'b')]).toEqual([undefined, undefined]);
});

test('a person is named by the chosen claims', () => {
  const claims = { sub: 'u1', email: 'a@example.com', email_verified: 'false', team: 'ops', groups: ['a', 7] };
  expect(personOf(claims, { usernameClaim: 'sub' })).toEqual({ name: 'u1', groups: ['a'] });
  expect(personOf(claims, { usernameClaim: 'sub', groupsClaim: 'team' }).groups).toEqual(['ops']);
  expect(() => personOf(claims, {})).toThrow('has not verified');
  expect(() => personOf({ sub: 'u1' }, {})).toThrow('no name in the claim "email"');
  expect(() => personOf({ email: 'a\nb' }, {})).toThrow('no name');
});

test.each([
  [0, '10.0.0.1'],
  [1, '203.0.113.9'],
  [2, '198.51.100.1'],
  [3, '10.0.0.1'],
])('behind %i proxies the caller is %s', (proxies, address) => {
  const request: any = {
    headers: { 'x-forwarded-for': '198.51.100.1, 203.0.113.9' },
    socket: { remoteAddress: '10.0.0.1' },
  };
  expect(clientAddressOf(request, proxies)).toBe(address);
});
