// Bundles each lib/bin/NAME.ts but the command line into build/bundles/NAME.js. The same source gives the same bytes.
// A module that is only reached by `await import()` is in the bundle, but is not run until then.
import { build } from 'esbuild';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildDashboard } from './dashboard.mjs';
import { notices } from './notices.mjs';
import { orExit, replaceFile, root } from './project.mjs';

const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const entries = join(root, 'lib', 'bin');
const outdir = join(root, 'build', 'bundles');

const dashboard = await buildDashboard();
replaceFile(join(root, 'build', 'dashboard.json'), dashboard.json);

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: readdirSync(entries)
    .filter((file) => file.endsWith('.ts') && file !== 'shardkit.ts')
    .map((file) => `lib/bin/${file}`),
  outdir,
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20.19',
  // Names and short lines stay, so that a stack trace in a manager's log can be read.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  // Module paths end up in the bundle; a linked node_modules must not bring this machine's layout with it.
  preserveSymlinks: true,
  define: {
    'process.env.SHARDKIT_VERSION': JSON.stringify(version),
    BUNDLED_DASHBOARD: JSON.stringify(dashboard.json),
  },
  legalComments: 'none',
  metafile: true,
  write: false,
  logLevel: 'warning',
}).catch(orExit);

const files = new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
files.set('LICENSES.txt', notices(metafile, dashboard.metafile));
for (const [name, contents] of files) replaceFile(join(outdir, name), contents);
for (const name of readdirSync(outdir)) if (!files.has(name)) rmSync(join(outdir, name));
