import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { cluster } from '../cluster-facts';
import { kubectl } from '../commands';
import { eventually } from '../eventually';
import type { TestNamespace } from '../namespace';

/** What `fetch` has filled. */
function home() {
  if (!process.env.NEIGHBOURS) throw new Error('Run this with `npm run test:neighbours`');
  return process.env.NEIGHBOURS;
}

export const programPath = (name: string) => join(home(), 'bin', name);

export async function installCrdsOf(...names: string[]) {
  const files = names.flatMap((name) => ['-f', join(home(), 'crds', name)]);
  await kubectl(['apply', '--server-side', ...files]);
  // It fails, and does not wait, on a CRD that has no conditions yet.
  await eventually(() => kubectl(['wait', '--for=condition=Established', ...files]));
}

/** Runs a program as cluster administrator until the file ends. Its log is NAME.log, among the cluster's. */
export function startProgram(scope: TestNamespace, name: string, [program, ...args]: string[], env = {}) {
  const log = openSync(join(cluster.dir, `${name}.log`), 'a');
  const child = spawn('setpriv', ['--pdeathsig', 'KILL', programPath(program!), ...args], {
    cwd: scope.dir,
    stdio: ['ignore', log, log],
    env: { ...process.env, HOME: scope.dir, ...env },
  });
  closeSync(log);
  const ended = once(child, 'exit');
  scope.atEnd(() => (child.kill('SIGKILL'), ended));
}
