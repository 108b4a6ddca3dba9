// Compiles lib/ and imports/ to JavaScript in build/, file for file. It takes esbuild a fraction of tsc's time.
import { build } from 'esbuild';
import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join, sep } from 'node:path';
import { orExit, replaceFile, root } from './project.mjs';

const FOLDERS = ['lib', 'imports'];
/** It runs in a browser, and scripts/dashboard.mjs builds it. */
const DASHBOARD = join('lib', 'hub', 'dashboard', sep);
/** Modules that take their libraries with them. These are ESM-only, so a user's jest could not load them. */
const BUNDLED = [join('lib', 'support', 'saved-text.ts')];

const sources = FOLDERS.flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
).filter((file) => file.endsWith('.ts') && !file.startsWith(DASHBOARD));

async function compile(entryPoints, bundle) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints,
    bundle,
    outbase: '.',
    outdir: 'build',
    platform: 'node',
    format: 'cjs',
    target: 'node20.19',
    preserveSymlinks: true,
    write: false,
    logLevel: 'warning',
  }).catch(orExit);
  return outputFiles;
}

const unbundled = sources.filter((file) => !BUNDLED.includes(file));
const outputFiles = [...(await compile(unbundled, false)), ...(await compile(BUNDLED, true))];
for (const { path, contents } of outputFiles) replaceFile(path, contents);
chmodSync(join(root, 'build', 'lib', 'bin', 'shardkit.js'), 0o755);

// The output of a deleted source would otherwise be packed.
for (const folder of FOLDERS) {
  for (const file of readdirSync(join(root, 'build', folder), { recursive: true })) {
    const source = file.replace(/\.(js|d\.ts)$/, '.ts');
    if (source !== file && !existsSync(join(root, folder, source))) rmSync(join(root, 'build', folder, file));
  }
}
