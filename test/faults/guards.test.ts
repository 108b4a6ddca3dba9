// `--without` finds its functions by name in the built bundles, where a rename would otherwise go unnoticed.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GUARDS } from './guards';

const lib = join(__dirname, '../../lib');
const source = readdirSync(lib, { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => readFileSync(join(lib, path), 'utf8'))
  .join('\n');

test.each(Object.entries(GUARDS))('the guard %s names exactly one function in lib/', (_, { name, answer }) => {
  const declarations = source.match(new RegExp(`^(export )?function ${name}\\([^]*?^}$`, 'gm')) ?? [];
  expect(declarations).toHaveLength(1);
  // A string answer must be one that the function still gives.
  expect(declarations[0]).toContain(answer.startsWith("'") ? answer : name);
});
