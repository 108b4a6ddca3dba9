import { userFromClaims } from '../../../lib/hub/server/auth/oidc';
import { Permissions } from '../../../lib/hub/server/auth/permissions';
import { TokenStore } from '../../../lib/hub/server/auth/token-store';
import { clientAddressOf } from '../../../lib/hub/server/http/input';

const permissionsOf = (subject: any) =>
  Permissions.of({ groups: [], ...subject }, [
    { role: 'admin', users: ['ada'], clusters: ['eu'], namespaces: ['games'] },
    { role: 'viewer', users: ['ada'], clusters: ['us'], namespaces: ['lab'] },
    { role: 'operator', groups: ['ops'], tokens: ['bot'], clusters: ['*'], namespaces: ['games'] },
  ]);

test.each([
  { rule: 'a role includes the lower roles', kind: 'user', name: 'ada', asks: 'viewer eu games', allowed: true },
  {
    rule: 'a role does not include the higher roles',
    kind: 'user',
    name: 'ada',
    asks: 'operator us lab',
    allowed: false,
  },
  {
    rule: 'the cluster of one grant does not combine with the namespace of another',
    kind: 'user',
    name: 'ada',
    asks: 'viewer us games',
    allowed: false,
  },
  {
    rule: 'a group gives its role',
    kind: 'user',
    name: 'x',
    groups: ['ops'],
    asks: 'operator us games',
    allowed: true,
  },
  {
    rule: 'a grant for all clusters does not cover all namespaces',
    kind: 'token',
    name: 'bot',
    asks: 'viewer eu lab',
    allowed: false,
  },
  {
    rule: 'a user does not get the roles of a token with the same name',
    kind: 'user',
    name: 'bot',
    asks: 'viewer eu games',
    allowed: false,
  },
  {
    rule: 'a user does not get the roles of a group with the same name',
    kind: 'user',
    name: 'ops',
    asks: 'viewer eu games',
    allowed: false,
  },
  {
    rule: 'a token does not get the roles of a user with the same name',
    kind: 'token',
    name: 'ada',
    asks: 'viewer eu games',
    allowed: false,
  },
])('$rule', ({ rule, asks, allowed, ...subject }) => {
  expect(permissionsOf(subject).allows(...(asks.split(' ') as ['viewer', string, string]))).toBe(allowed);
});

test('a token with two owners is valid for neither, and an unchanged token is not revoked', () => {
  const tokenStore = new TokenStore();
  const [eu, bot] = [
    { kind: 'cluster', name: 'eu', token: 'a' },
    { kind: 'token', name: 'bot', token: 'b' },
  ] as const;
  tokenStore.replace([eu, bot]);
  const keys = [tokenStore.find('cluster', 'a')!, tokenStore.find('token', 'b')!];
  expect(tokenStore.replace([eu, bot, { kind: 'cluster', name: 'us', token: 'b' }]).map(({ name }) => name)).toEqual([
    'bot',
    'us',
  ]);
  expect(keys.map(({ ended }) => ended.aborted)).toEqual([false, true]);
  expect([tokenStore.find('token', 'b'), tokenStore.find('cluster', 'b')]).toEqual([undefined, undefined]);
});

test("a user's name and groups come from the configured claims", () => {
  const claims = { sub: 'u1', email: 'a@example.com', email_verified: 'false', team: 'ops', groups: ['a', 7] };
  expect(userFromClaims(claims, { usernameClaim: 'sub' })).toEqual({ name: 'u1', groups: ['a'] });
  expect(userFromClaims(claims, { usernameClaim: 'sub', groupsClaim: 'team' }).groups).toEqual(['ops']);
  expect(() => userFromClaims(claims, {})).toThrow('has not verified');
  expect(() => userFromClaims({ sub: 'u1' }, {})).toThrow('no name in the claim "email"');
  expect(() => userFromClaims({ email: 'a\nb' }, {})).toThrow('no name');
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
