// Writes docs/api.md from the package's exports, docs/kinds.md from the schemas, and the tables of docs/networking.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { markdownOf } from './api-reference/markdown';
import { apiOf } from './api-reference/model';
import { programWith, root } from './api-reference/program';
import { kindsPage } from './kinds-reference';
import { withNetworkTables } from './network-tables';

writeFileSync(join(root, 'docs', 'api.md'), markdownOf(apiOf(programWith())));
writeFileSync(join(root, 'docs', 'kinds.md'), kindsPage());

const networking = join(root, 'docs', 'networking.md');
writeFileSync(networking, withNetworkTables(readFileSync(networking, 'utf8')));
