import type { Command } from 'commander';
import { GameServerBackups } from '../api/kinds/game-server-backup';
import { newestFirst } from '../policy/backup/retention';
import { scheduledName } from '../policy/backup/schedule';
import { addClusterFlags, type Cluster, type ClusterFlags, withCluster } from './frame/cluster';
import { timeoutFlag } from './frame/duration';
import { examples } from './frame/help';
import { type Cell, outputFlag, plain, printJson, printTable } from './frame/print';
import type { Terminal } from './frame/terminal';
import { nameIn } from './operations/access';
import { followed, messageOn, serverNamed } from './worlds/requests';

interface Flags extends ClusterFlags {
  readonly list?: boolean;
  readonly timeout: number;
  readonly output?: 'json';
}

export function define(command: Command, terminal: Terminal): void {
  addClusterFlags(command)
    .argument('<server>', 'the server, such as survival-0')
    .option('--list', 'show its backups, newest first, and make none')
    .addOption(timeoutFlag('2h'))
    .addOption(outputFlag('json'))
    .addHelpText(
      'after',
      examples({
        'Back a world up now, and wait for the end': 'shardkit backup survival-0',
        'See what can be restored': 'shardkit backup survival-0 --list',
      }),
    )
    .action((name: string, flags: Flags) =>
      withCluster(flags, terminal, (cluster) => (flags.list ? list : backUp)(nameIn(name), flags, cluster, terminal)),
    );
}

async function backUp(name: string, flags: Flags, cluster: Cluster, terminal: Terminal): Promise<void> {
  const server = await serverNamed(name, cluster);
  const metadata = { namespace: cluster.namespace, generateName: `${scheduledName(server, Date.now())}-` };
  const made = await cluster.kube.create(GameServerBackups, { metadata, spec: { server } });
  const backup = await followed(GameServerBackups, made, flags.timeout, cluster, terminal);
  if (flags.output) printJson(terminal.out, backup);
  if (backup.status?.phase === 'Failed') throw new Error(`the backup of ${server} failed: ${messageOn(backup)}`);
  if (!flags.output) terminal.out.line(plain(`${backup.metadata.name}: ${messageOn(backup)}`));
}

/** Backups outlive their set, so this needs none. */
async function list(name: string, flags: Flags, { kube, namespace }: Cluster, { out, err }: Terminal): Promise<void> {
  const all = await kube.list(GameServerBackups, { namespace });
  const of = (server: string): typeof all => all.filter(({ spec }) => spec.server === server);
  const backups = newestFirst(of(name).length > 0 ? of(name) : of(`${name}-0`));
  if (flags.output) return printJson(out, backups);
  if (backups.length === 0) {
    return err.line(
      plain(`Namespace ${namespace} records no backup of ${name}. A restore looks in the repository too.`),
    );
  }
  const rows = backups.map((backup): Cell[] => {
    const { phase = 'Pending', startTime = '', size = '', snapshot = '' } = backup.status ?? {};
    const notes = [backup.spec.safetyCopy && 'safety copy', phase !== 'Succeeded' && messageOn(backup)];
    const result: Cell = [phase, phase === 'Failed' ? 'red' : undefined];
    return [backup.metadata.name, startTime, size, result, snapshot.slice(0, 8), notes.filter(Boolean).join('; ')];
  });
  printTable(out, ['NAME', 'TIME', 'SIZE', 'RESULT', 'SNAPSHOT', 'NOTE'], rows);
}
