// `npm run test:neighbours`: the guides to Argo CD, Flux, KEDA and the Prometheus Operator, with those programs themselves.
import { jest } from './jest.mjs';
import { clusterFlags, fetched, inCluster, node, orExit } from './launch.mjs';

const { flags, rest: args } = clusterFlags(process.argv.slice(2));
const NEIGHBOURS = fetched('test/support/neighbours/fetch');

if (!process.env.CLUSTER_DIR || flags.version) {
  process.exit(await inCluster(node('test/support/run/test-neighbours.mjs', ...args), flags));
}

await orExit(node('scripts/bundle.mjs'));
process.exit(await jest(['neighbours'], [...args, '--runInBand', '--verbose'], { NEIGHBOURS }));
