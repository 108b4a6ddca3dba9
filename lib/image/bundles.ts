import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { joinFiles } from '../support/code-archive';

/** The folder with package.json. This file runs from lib/ under a TypeScript loader, and from build/lib/ otherwise. */
export function packageRoot(): string {
  const above = dirname(dirname(__dirname));
  return existsSync(join(above, 'package.json')) ? above : dirname(above);
}

export function bundlePath(name: string): string {
  const path = join(packageRoot(), 'build', 'bundles', name);
  if (!existsSync(path)) throw new Error(`${path} is missing; run "npm run build" in ${packageRoot()}`);
  return path;
}

/** All the code that one process, such as `game-manager`, can load in a pod, as an archive. */
export function readBundle(process: string): Buffer {
  const processes = JSON.parse(readFileSync(bundlePath('processes.json'), 'utf8')) as Record<string, string[]>;
  const names = processes[process];
  if (!names) throw new Error(`there is no bundle named ${process}`);
  return joinFiles(new Map(names.map((name) => [name, readFileSync(bundlePath(name))])));
}

/** The entries and chunks of every process, and the licences of the libraries in them, by file name. */
export function readBundles(): Map<string, Buffer> {
  const names = readdirSync(bundlePath('.')).filter((name) => /^[^.].*\.(js|txt)$/.test(name));
  return new Map(names.map((name) => [name, readFileSync(bundlePath(name))]));
}
