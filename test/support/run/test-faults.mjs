// `npm run test:faults`: the fault suite, in a cluster of its own, since it restarts the API server.
import { parseArgs } from 'node:util';
import { jest } from './jest.mjs';
import { harnessFlags, inCluster, node, orExit, tsx } from './launch.mjs';

const USAGE = 'npm run test:faults -- [--kubernetes VERSION] [--keep-logs] [--seed N] [--faults N] [--without GUARD]';

function refuse(message) {
  console.error(`${message}\nUsage: ${USAGE}`);
  process.exit(2);
}

function settingsOf(args) {
  const text = { type: 'string' };
  try {
    return parseArgs({ args, options: { seed: text, faults: text, without: text } }).values;
  } catch (error) {
    refuse(error.message);
  }
}

const { flags, rest } = harnessFlags(process.argv.slice(2));
const { seed, faults, without } = settingsOf(rest);
for (const [flag, value] of Object.entries({ seed, faults })) {
  if (!/^[1-9]\d{0,8}$/.test(value ?? '1')) refuse(`--${flag} takes a whole number, 1 or more, got "${value}"`);
}
if (flags.noNode) refuse('The suite restarts containerd, so it cannot run with --no-node');

if (!process.env.CLUSTER_DIR) {
  // Its control plane comes back when killed, and stores JSON in place of protobuf, which the observer reads from etcd.
  const env = { FOR_FAULTS: '1' };
  process.exit(await inCluster(node('test/support/run/test-faults.mjs', ...rest), { ...flags, env }));
}
if (!process.env.FOR_FAULTS) refuse('The suite needs a cluster of its own; leave this one first');

await orExit(node('scripts/bundle.mjs'), tsx('test/support/run/install-crds.ts'));
process.exitCode = await jest(['faults'], ['--runInBand', '--forceExit'], {
  SEED: seed,
  FAULTS: faults,
  WITHOUT: without,
});
