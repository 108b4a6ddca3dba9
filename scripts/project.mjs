import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = join(dirname(fileURLToPath(import.meta.url)), '..');

/**
 * Runs a program at the project's root, and ends this process if it fails.
 * @param {string} program
 * @param {string[]} args
 */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) console.error(`cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * Runs a script of this project or of a dependency. Unlike the shims in node_modules/.bin, it needs no shell.
 * @param {string} script
 * @param {string[]} args
 */
export function node(script, args = [], options = {}) {
  run(process.execPath, [join(root, script), ...args], options);
}

/**
 * For esbuild's `.catch`: it has already printed what is wrong with the source.
 * @param {Partial<import('esbuild').BuildFailure>} error
 * @returns {never}
 */
export function orExit(error) {
  if (!error.errors) throw error;
  process.exit(1);
}

/**
 * Writes a file of build/ if it has changed, in one step, so that a program running meanwhile never reads half.
 * @param {string} path
 * @param {string | Uint8Array} contents
 */
export function replaceFile(path, contents) {
  if (existsSync(path) && readFileSync(path).equals(Buffer.from(contents))) return;
  mkdirSync(dirname(path), { recursive: true });
  const draft = join(root, 'build', `${process.pid}.tmp`);
  writeFileSync(draft, contents);
  renameSync(draft, path);
}
