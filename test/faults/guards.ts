import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, projectRoot } from '../support';

/**
 * The functions that `--without` disables, to show that the suite notices. Each then returns `answer` at once.
 * guards.test.ts checks that these names still exist.
 */
export const GUARDS: Record<string, { bundle: string; name: string; answer: string }> = {
  // The allocator's search for the server that a repeated request was given before.
  'request-key': { bundle: 'game-manager', name: 'answersRepeat', answer: 'false' },
  // A restore's wait for the server to stop.
  'stop-first': { bundle: 'game-manager', name: 'obstacleToWriting', answer: 'undefined' },
  // The fresh player count that is taken just before a server is disrupted.
  'fresh-count': { bundle: 'workload-manager', name: 'freshCountOf', answer: "'enough'" },
  // What keeps the kubelet from restarting a game in its match.
  'restart-gate': { bundle: 'workload-manager', name: 'withGate', answer: 'arguments[0]' },
  // What makes retention keep the last backup from before a wipe.
  'keep-unwiped': { bundle: 'game-manager', name: 'isSuspect', answer: 'false' },
};

/** Returns a folder with a copy of the built bundles, in which one guard is disabled. */
export function bundlesWithout(guard: string) {
  if (!Object.hasOwn(GUARDS, guard)) {
    throw new Error(`--without takes one of ${Object.keys(GUARDS).join(', ')}, got "${guard}"`);
  }
  const { bundle, name, answer } = GUARDS[guard]!;
  const folder = join(cluster.dir, 'bundles');
  cpSync(join(projectRoot, 'build', 'bundles'), folder, { recursive: true });
  const processes = JSON.parse(readFileSync(join(folder, 'processes.json'), 'utf8')) as Record<string, string[]>;
  const signature = new RegExp(`function ${name}\\([^()]*\\)\\{`);
  const file = processes[bundle]
    ?.map((each) => join(folder, each))
    .find((path) => signature.test(readFileSync(path, 'utf8')));
  if (!file) throw new Error(`${bundle} no longer has a function ${name}; name its successor in ${__filename}`);
  writeFileSync(file, readFileSync(file, 'utf8').replace(signature, `$&return ${answer};`));
  return folder;
}
