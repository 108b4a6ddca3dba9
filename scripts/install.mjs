// Installs the dependencies, unless node_modules already matches the lockfile: `npm ci` always starts from nothing.
// package.json overrides `backport`, a tool that cdk8s-plus-27 lists but never loads, with the tiny `ms`: that is a
// sixth of the files to install.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './project.mjs';

const stampFile = join(root, 'node_modules', '.shardkit-installed');
const lockfile = readFileSync(join(root, 'package-lock.json'), 'utf8');
// esbuild and swc are native, so a checkout shared with a container or WSL needs another install.
const stamp = `${process.platform} ${process.arch} ${createHash('sha256').update(lockfile).digest('hex')}\n`;

/** Whether somebody's own `npm ci` or `npm install`, which leaves no stamp, has installed what the lockfile asks for. */
function installedByHand() {
  const record = join(root, 'node_modules', '.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = JSON.parse(readFileSync(record, 'utf8')).packages;
  /** @type {(list: string[] | undefined, value: string) => boolean | undefined} */
  const allows = (list, value) => !list || list.includes(value) || list[0]?.startsWith('!');
  /** @param {{ optional?: boolean, os?: string[], cpu?: string[], libc?: string[] }} entry */
  const needed = ({ optional, os, cpu, libc }) =>
    !optional || (os && !libc && allows(os, process.platform) && allows(cpu, process.arch));
  return Object.entries(JSON.parse(lockfile).packages).every(
    ([path, wanted]) => path === '' || !needed(wanted) || installed[path]?.version === wanted.version,
  );
}

if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
  if (!installedByHand()) {
    // No dependency needs its install script, and our own `prepare` would build a second time.
    const args = ['ci', '--ignore-scripts', '--include=dev'];
    // On Windows npm is a batch file, which only a shell can start.
    if (process.platform === 'win32') run(`npm ${args.join(' ')}`, [], { shell: true });
    else run('npm', args);
  }
  writeFileSync(stampFile, stamp);
}
