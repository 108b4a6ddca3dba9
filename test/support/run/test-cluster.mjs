// `npm run test:cluster`: the scoped files side by side, then the installed ones in turn, all in one cluster.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesOf, jest } from './jest.mjs';
import { clusterFlags, inCluster, launch, node, orExit, tsx } from './launch.mjs';

const { flags, rest: args } = clusterFlags(process.argv.slice(2));
if (!process.env.CLUSTER_DIR || flags.version || flags.context !== undefined) {
  process.exit(await inCluster(node('test/support/run/test-cluster.mjs', ...args), flags));
}

// Scoped files mostly wait, so more of them run at once than a small machine has cores.
const stages = [
  { project: 'cluster', workers: 3, files: filesOf(['cluster'], args).length },
  { project: 'installed', workers: 1, files: filesOf(['installed'], args).length },
].filter(({ files }) => files > 0);
if (stages.length === 0) {
  console.error(`No cluster test matches: ${args.join(' ')}`);
  process.exit(2);
}

await orExit(node('scripts/bundle.mjs'), tsx('test/support/run/install-crds.ts'));
for (const { project, workers, files } of stages) {
  if ((await jest([project], [...args, `--maxWorkers=${Math.min(workers, files)}`])) !== 0) process.exitCode = 1;
}

// The rights audit reads the log of a whole run that went well, which CI makes in parts.
if (!process.exitCode && !process.env.EXISTING_CLUSTER) {
  const { KEEP_AUDIT_LOG, CLUSTER_DIR } = process.env;
  if (KEEP_AUDIT_LOG) copyFileSync(join(CLUSTER_DIR, 'audit.log'), KEEP_AUDIT_LOG);
  else if (args.length === 0) process.exitCode = await launch(tsx('test/support/run/audit-rights.ts'));
}
