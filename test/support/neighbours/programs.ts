import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cluster } from '../cluster-facts';
import { kubectl, spawnChild } from '../commands';
import { eventually } from '../eventually';
import type { TestNamespace } from '../namespace';

/** In the contributor's folder, or else in the one that `fetch` has filled. */
function find(path: string) {
  const homes = process.env.NEIGHBOUR_FOLDERS?.split(delimiter);
  if (!homes) throw new Error('Run this with `npm run test:neighbours`');
  return homes.map((home) => join(home, path)).find(existsSync);
}

export const programPath = (name: string) => find(`bin/${name}`)!;

export async function installCrdsOf(...names: string[]) {
  const files = names.flatMap((name) => ['-f', find(`crds/${name}`)!]);
  await kubectl(['apply', '--server-side', ...files]);
  // It fails, and does not wait, on a CRD that has no conditions yet.
  await eventually(() => kubectl(['wait', '--for=condition=Established', ...files]));
}

/** Runs a program as cluster administrator until the file ends. Its log is NAME.log, among the cluster's. */
export function startProgram(scope: TestNamespace, name: string, [program, ...args]: string[], env = {}) {
  const log = openSync(join(cluster.dir, `${name}.log`), 'a');
  const child = spawnChild([programPath(program!), ...args], {
    cwd: scope.dir,
    stdio: ['ignore', log, log],
    env: { ...process.env, HOME: scope.dir, ...env },
  });
  closeSync(log);
  const ended = once(child, 'exit');
  scope.atEnd(() => (child.kill('SIGKILL'), ended));
}
