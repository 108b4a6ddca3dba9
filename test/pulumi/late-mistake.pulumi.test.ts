import { join } from 'node:path';
import { projectRoot, run } from '../support';

test('neither a rename with an alias nor a mistake in a resolved input deletes a set', async () => {
  const program = join(projectRoot, 'test/support/pulumi/late-mistake.ts');
  const { renaming, error, types } = JSON.parse(await run(process.execPath, ['--import', 'tsx', program]));
  expect(renaming).toEqual({});
  expect(error).toMatch(/GameServerSet\/duel: resources.cpu.limit must be .*\[secret\]/);
  expect(error).not.toContain('hunter2');
  expect(types).toContain('kubernetes:game.kruise.io/v1alpha1:GameServerSet');
});
