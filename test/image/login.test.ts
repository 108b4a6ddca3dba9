import { locationOf } from '../../lib/image/registry/http';
import { logIn, parseChallenge } from '../../lib/image/registry/login';

const realm = 'https://auth.invalid/token';

test.each([
  ['Basic realm="Registry, with Bearer in its name"', { scheme: 'basic' }],
  [`Bearer scope="repository:a:pull,push",realm="${realm}",service="s"`, { scheme: 'bearer', realm, service: 's' }],
  [`Basic realm="x", bearer Realm=${realm}, service = s`, { scheme: 'bearer', realm, service: 's' }],
  ['Negotiate', undefined],
])('reads the challenge %s', (header, challenge) => {
  expect(parseChallenge(header)).toEqual(challenge);
});

// If the HTTPS check breaks, the test fails without opening a connection.
jest.mock('node:http', () => ({ Agent: class {} }));

test.each([
  ['https://registry.invalid', 'http://auth.invalid/token'],
  ['https://registry.invalid', 'http://localhost/token'],
  ['http://localhost', 'http://auth.invalid/token'],
])('credentials for %s are not sent over plain HTTP to %s', async (registry, plain) => {
  const login = logIn({
    registry: new URL(registry),
    challenge: { scheme: 'bearer', realm: plain },
    scopes: [],
    credentials: { kind: 'password', username: 'ada', password: 'secret' },
  });
  await expect(login).rejects.toThrow('which is not HTTPS; nothing was sent');
});

test('a redirect may not leave HTTPS', () => {
  const message: any = { headers: { location: 'http://registry.invalid/v2/' } };
  expect(() => locationOf({ status: 307, url: new URL('https://registry.invalid'), message })).toThrow('not HTTPS');
});
