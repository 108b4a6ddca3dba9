// Writes docs/api.md from the package's exports, docs/kinds.md from the schemas, and the tables of two more pages.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { markdownOf } from './api-reference/markdown';
import { apiOf } from './api-reference/model';
import { programWith, root } from './api-reference/program';
import { kindsPage } from './kinds-reference';
import { withNetworkTables } from './network-tables';
import { withRightsTables } from './rights-tables';

writeFileSync(join(root, 'docs', 'api.md'), markdownOf(apiOf(programWith())));
writeFileSync(join(root, 'docs', 'kinds.md'), kindsPage());

for (const [name, update] of Object.entries({ networking: withNetworkTables, security: withRightsTables })) {
  const page = join(root, 'docs', `${name}.md`);
  writeFileSync(page, update(readFileSync(page, 'utf8')));
}
