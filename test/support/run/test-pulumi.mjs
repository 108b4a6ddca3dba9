// `npm run test:pulumi`: Pulumi's real engine and provider, against a cluster of its own.
import { delimiter } from 'node:path';
import { jest } from './jest.mjs';
import { harnessFlags, fetched, inCluster, node, orExit } from './launch.mjs';

const { flags, rest: args } = harnessFlags(process.argv.slice(2));
const engine = fetched('test/support/pulumi/build-engine');

if (!process.env.CLUSTER_DIR || flags.version) {
  process.exit(await inCluster(node('test/support/run/test-pulumi.mjs', ...args), flags));
}

await orExit(node('scripts/build.mjs', '--no-types'));
process.exit(
  await jest(['pulumi'], [...args, '--runInBand', '--verbose'], {
    PATH: engine + delimiter + process.env.PATH,
  }),
);
