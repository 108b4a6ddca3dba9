import { exclusionsOf } from '../../../lib/api/backup/scope';

function exclusionOf(entry: string) {
  const volumeMounts = [
    { name: 'data', mountPath: '/data/' },
    { name: 'mods', mountPath: '/data/mods', subPath: 'v2' },
    { name: 'scratch', mountPath: '/tmp' },
  ];
  const volumeClaimTemplates = ['data', 'mods'].map((name) => ({ metadata: { name } }));
  const gameServerTemplate = { volumeClaimTemplates, spec: { containers: [{ name: 'game', volumeMounts }] } };
  return exclusionsOf({ gameServerTemplate, shardkit: { backup: { repositorySecret: 's', exclude: [entry] } } })[0];
}

test.each([
  ['steamapps', '*/steamapps'],
  ['./steamapps/', '*/steamapps'],
  ['steamapps/**', '*/steamapps'],
  ['**/*.log', '*/**/*.log'],
  ['/data/game files', 'data/game files'],
  ['/data/mods/cache', 'mods/v2/cache'],
])('%s becomes the pattern %s', (entry, pattern) => expect(exclusionOf(entry)).toEqual({ pattern }));

test.each([
  ['*', 'whole volume'],
  ['/data', 'whole volume'],
  ['**/*', 'whole volume'],
  ['../other', 'must not hold ".."'],
  ['/tmp/x', 'be under /data/'],
  ['!world', 'only * and **'],
  ['map[1]', 'only * and **'],
  ['a\nb', 'only * and **'],
])('%j is refused', (entry, problem) =>
  expect(exclusionOf(entry)).toEqual({ problem: expect.stringContaining(problem) }),
);
