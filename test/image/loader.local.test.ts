import { createHash } from 'node:crypto';
import { inlineCode, loaderCommand } from '../../lib/image/inline';
import { attempt } from '../support/commands';
import { useScratch } from '../support/image/scratch';

const scratch = useScratch();
const noise = createHash('shake256', { outputLength: 400_000 }).update('seed').digest('base64');
const code = inlineCode(
  Buffer.from(`// ${noise}\nconsole.log(require.main === module, require('node:path').sep, process.argv.slice(2))`),
);
const shards = Object.fromEntries(code.shards.map(({ file, data }) => [file, data]));

function load(files: Record<string, Buffer>) {
  const [, ...args] = loaderCommand(code, scratch(files));
  return attempt(process.execPath, [...args, '--leader-elect', '-e']);
}

test('joins the shards, and runs them as a main module with the arguments that follow', async () => {
  expect(Object.keys(shards)).toEqual(['part-000', 'part-001', 'part-002']);
  expect(await load(shards)).toEqual({ code: 0, stdout: "true / [ '--leader-elect', '-e' ]\n", stderr: '' });
});

const otherCode = inlineCode(Buffer.from('console.log("other")')).shards[0]!.data;
test.each([
  ['other code', { 'part-000': otherCode }],
  ['an added shard', { ...shards, 'part-003': otherCode }],
  ['a missing shard', { 'part-000': shards['part-000']! }],
  ['nothing', {}],
])('refuses %s', async (_, files) => {
  expect(await load(files)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(`not ${code.sha256};`) });
});

test('holds nothing that the kubelet would expand', () => {
  expect(loaderCommand(code, '/code').join(' ')).not.toContain('$');
});
