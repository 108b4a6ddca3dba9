// `npm run test:neighbours`: the guides to Argo CD, Flux, KEDA and the Prometheus Operator, with those programs themselves.
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { filesOf, jest } from './jest.mjs';
import { fetched, harnessFlags, inCluster, node, orExit } from './launch.mjs';

/** What each test file needs that neither conda-forge nor Debian has, and that `go install` refuses to build. */
const NEEDS = {
  flux: ['bin/source-controller', 'bin/kustomize-controller', 'crds/source-controller', 'crds/kustomize-controller'],
  keda: ['bin/keda-operator', 'bin/keda-adapter', 'crds/keda'],
  prometheus: ['bin/prometheus-operator', 'bin/prometheus-config-reloader', 'crds/prometheus-operator'],
};

const { flags, rest: args } = harnessFlags(process.argv.slice(2));
const own = process.env.NEIGHBOURS && resolve(process.env.INIT_CWD ?? '', process.env.NEIGHBOURS);
const folders = [own || [], fetched('test/support/neighbours/fetch')].flat();

if (!process.env.CLUSTER_DIR || flags.version) {
  process.exit(await inCluster(node('test/support/run/test-neighbours.mjs', ...args), flags));
}

const files = filesOf(['neighbours'], args).filter((file) => {
  const [name, needs = []] = Object.entries(NEEDS).find(([name]) => file.endsWith(`/${name}.neighbours.test.ts`)) ?? [];
  const missing = needs.filter((path) => !own || !existsSync(join(own, path)));
  if (missing.length > 0)
    console.error(`SKIPPED ${name}: put ${missing.join(', ')} in the folder that NEIGHBOURS names`);
  return missing.length === 0;
});
if (files.length === 0) process.exit(2);

await orExit(node('scripts/bundle.mjs'));
const env = { NEIGHBOUR_FOLDERS: folders.join(delimiter) };
process.exit(await jest(['neighbours'], [...files, '--runInBand', '--verbose'], env));
