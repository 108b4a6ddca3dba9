// `npm run cluster`: runs a command beside a throw-away cluster.
import { clusterFlags, inCluster } from './launch.mjs';

const { flags, rest: command } = clusterFlags(process.argv.slice(2));
if (command.length === 0 || command[0].startsWith('-')) {
  console.error(
    'Usage: npm run cluster -- [--kubernetes VERSION | --context NAME] [--no-node] [--keep-logs] COMMAND...',
  );
  process.exit(2);
}
process.exit(await inCluster(command, { ...flags, cwd: process.env.INIT_CWD }));
