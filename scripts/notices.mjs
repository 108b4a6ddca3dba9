import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root } from './project.mjs';

/**
 * The licences of the libraries that these bundled files come from, which must be distributed with their code.
 * @param {string[]} modules
 */
export function notices(modules) {
  const paths = modules.flatMap((path) => /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const folders = new Set(paths.map((path) => resolve(root, path)));
  const texts = [...folders].sort().map((folder) => {
    /** @param {string} file */
    const read = (file) => readFileSync(join(folder, file), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const files = readdirSync(join(folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license ?? 'see below'})`, ...files.sort().map(read)].join('\n\n');
  });
  return [`shardkit\n\n${readFileSync(join(root, 'LICENSE'), 'utf8')}`, ...texts].join(`\n${'-'.repeat(80)}\n`);
}
