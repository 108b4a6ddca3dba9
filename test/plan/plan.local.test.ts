import { join } from 'node:path';
import { stringify } from 'yaml';
import { useScratch } from '../support/image/scratch';
import { arena, world } from '../support/plan-cases';
import { runPlan } from '../support/plans';
import { shardkit } from '../support/shardkit';

const next = stringify(arena({ game: { image: 'arena:2' }, claims: [world()] }));
const folder = useScratch()({
  'old/games/arena.yaml': stringify(arena({ claims: [world()] })),
  'new/arena.yaml': next,
  'windows.yaml': Buffer.from(`\ufeff${next.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'renamed.json': JSON.stringify(arena({ name: 'duel', claims: [world()] })),
  'refused.yaml': stringify(arena({ replicas: -1 })),
  'misspelt.yaml': next.replace('GameServerSet', 'GameserverSet'),
  'broken.yaml': 'kind: [',
  'empty.yaml': '',
});
const at = (name: string) => join(folder, name);

test('the command compares two folders', async () => {
  const { code, stdout, stderr } = await shardkit(['plan', 'old', 'new'], { cwd: folder });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toContain('update in place 3 servers, ids 0-2: restarts game');
}, 30_000);

test('a file as Windows saves it, and standard input, give the same plan', async () => {
  const expected = await runPlan([at('old'), at('new')]);
  expect(await runPlan([at('old'), at('windows.yaml')])).toEqual(expected);
  expect(await runPlan([at('old'), '-'], next)).toEqual(expected);
});

test.each([
  ['old', 'restart,data-loss', 0],
  ['new', 'data-loss', 0],
  ['new', 'restart', 1],
  ['renamed.json', 'data-loss', 1],
  ['empty.yaml', 'restart', 1],
  ['refused.yaml', 'data-loss', 1],
])('old to %s under --fail-on %s exits with %i, and still prints the plan', async (name, risks, expected) => {
  const { code, stdout } = await runPlan([at('old'), at(name), '--fail-on', risks, '-o', 'json']);
  expect([code, Object.keys(JSON.parse(stdout))]).toEqual([expected, ['risks', 'totals', 'sets']]);
});

test.each([
  [[at('old')], 2, 'give OLD and NEW'],
  [['--live', at('old'), at('new')], 2, 'give only NEW'],
  [['-', '-'], 2, 'only one of'],
  [[at('old'), at('new'), '--prune'], 2, '--prune needs --live'],
  [[at('old'), at('new'), '--fail-on', 'restarts'], 2, 'restart or data-loss'],
  [[at('old'), at('missing')], 2, 'no such file'],
  [[at('old'), at('misspelt.yaml')], 1, 'did you mean "GameServerSet"'],
  [[at('old'), at('broken.yaml')], 1, 'broken.yaml:1'],
])('invalid call %# prints a one-line error', async (args, code, message) => {
  const outcome = await runPlan(args);
  expect(outcome).toEqual({ code, stdout: '', stderr: expect.stringMatching(/^error: .*\n$/) });
  expect(outcome.stderr).toContain(message);
});
