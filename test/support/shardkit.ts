import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { attempt, projectRoot, type RunOptions } from './commands';

/** Node's arguments for the command. */
export const SHARDKIT = [
  '--import',
  pathToFileURL(require.resolve('tsx')).href,
  join(projectRoot, 'lib/bin/shardkit.ts'),
];

/** Runs the `shardkit` command from its sources, in any folder. */
export const shardkit = (args: readonly string[], options?: RunOptions) =>
  attempt(process.execPath, [...SHARDKIT, ...args], options);
