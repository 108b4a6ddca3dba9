import { asJson, asMarkdown, asText } from '../../lib/cli/plan/formats';
import { arena, livePlanOf, planOf, world } from '../support/plan-cases';

const uncoloured = { paint: (_, text: string) => text };

test('the text names each step, its cause, and the servers that are in use', () => {
  const common = {
    claims: [world()],
    persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' },
    network: { networkType: 'Kubernetes-HostPort', networkConf: [{ name: 'ContainerPorts', value: 'game:8303/UDP' }] },
    shardkit: { protection: {} },
  };
  const servers = {
    4: { opsState: 'Allocated', players: 12, annotations: { 'shardkit.dev/address': '203.0.113.9:8004' } },
  };
  const after = arena({ ...common, game: { image: 'arena:2' } });
  expect(asText(livePlanOf(arena({ ...common, replicas: 5 }), after, { servers }), uncoloured)).toBe(
    `GameServerSet default/arena changes
  - stop 2 servers, ids 2,3: address released
        spec.replicas: 5 -> 3
  ! update in place 3 servers, ids 0,1,4: restarts game; address kept
        spec.gameServerTemplate.spec.containers[0].image: arena:1 -> arena:2
        arena-4 (203.0.113.9:8004): Allocated, 12 players, waited for until 2030-01-01T19:00:00Z at most
  - delete volumes world-arena-{2,3}
        spec.persistentVolumeClaimRetentionPolicy.whenScaled is Delete

Sets: 1 changed. Servers: 2 to stop, 3 to restart in place. Volumes: 2 deleted.
`,
  );
});

test('sample ids are never shown', () => {
  const report = planOf(arena({ replicas: undefined }), arena({ replicas: undefined, game: { image: 'arena:2' } }));
  expect(asText(report, uncoloured)).toMatch(/update in place every server[^]*at least 1 to restart/);
  expect(JSON.parse(asJson(report)).sets[0].steps[0].ids).toBeNull();
});

describe('strings from a manifest are escaped', () => {
  const odd = 'x\n```\n# title\r<img src=x> [a](b) @team \x1b[2J\x9b1m\u202e\u2028\u{e0041}';
  const report = planOf(
    [arena(), arena({ name: 'b' })],
    [arena({ game: { image: odd } }), arena({ name: odd, namespace: odd }), arena({ name: 'b', [odd]: 1 })],
  );
  const unsafe = /(?!\n)[\p{Cc}\p{Cf}\p{Zl}]/u;

  test('on a terminal', () => {
    expect(asText(report, uncoloured)).toContain('\\u001b[2J');
    expect(asText(report, uncoloured)).not.toMatch(unsafe);
  });

  test('in JSON, from which they parse back unchanged', () => {
    expect(asJson(report)).not.toMatch(unsafe);
    expect(JSON.parse(asJson(report)).sets.map(({ name }) => name)).toContain(odd);
  });

  test('in a comment', () => {
    const [before, block, after, ...others] = asMarkdown(report).split(/^ {0,3}```.*$/m);
    expect([after.trim(), others]).toEqual(['', []]);
    expect(before).toMatch(/^### shardkit plan\n\n[\w :,.]+\n\n$/);
    expect(block).toContain('<img src=x>');
    expect(block).not.toMatch(unsafe);
  });
});

test('a comment fits in a pull request, and the least severe sets are cut first', () => {
  const many = Array.from({ length: 700 }, (_, index) => arena({ name: `a${index}`, replicas: 2 }));
  const deletedIds = arena({
    name: 'z',
    claims: [world()],
    persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
  });
  const comment = asMarkdown(planOf(deletedIds, many));
  expect(comment.length).toBeLessThan(65_536);
  expect(comment).toMatch(/```diff\n@@ GameServerSet default\/z is deleted[^]*more sets do not fit/);
});
