import type { Command } from 'commander';
import { messageOf } from '../runtime/log';
import { hasCode } from '../runtime/kube/error';
import type { CheckResult } from '../explain/cluster-fit';
import { counted } from '../support/wording';
import { addClusterFlags, type ClusterFlags, withCluster } from './common/cluster';
import { examples } from './common/help';
import { type Cell, outputFlag, printJson, printTable } from './common/print';
import type { Terminal } from './common/terminal';
import { CHECKS } from './doctor/checks';
import { subjectOf } from './doctor/subject';
import { readManifests } from './manifests';
import { modeOfPlatform } from './operations/installation';

interface Flags extends ClusterFlags {
  readonly output?: 'json';
}

const STYLES = { ok: 'green', warning: 'yellow', problem: 'red', skipped: 'dim' } as const;

export function define(command: Command, terminal: Terminal): void {
  addClusterFlags(command)
    .argument('[path...]', 'manifests with a platform to check in place of the installed one, or - for standard input')
    .addOption(outputFlag('json'))
    .addHelpText(
      'after',
      examples({
        'Before installing, and whenever something is wrong': 'shardkit doctor -n games',
        'Whether the platform of your program suits the cluster': 'shardkit doctor dist',
      }) + '\n\nIt changes nothing. It exits with 1 on a problem, and with 0 on a warning.',
    )
    .action(async (paths: string[], flags: Flags) => {
      const manifests = paths.length > 0 ? await readManifests(paths, terminal.stdin) : [];
      const checks = await withCluster({ ...flags, mode: modeOfPlatform(manifests) }, terminal, async (cluster) => {
        const subject = await subjectOf(cluster, manifests);
        return Promise.all(
          Object.entries(CHECKS).map(async ([name, check]) => ({
            name,
            ...(await Promise.resolve(check(subject)).catch(skipIfForbidden)),
          })),
        );
      });
      const rows = checks.map(({ name, level, message }): Cell[] => [name, [level, STYLES[level]], message]);
      if (flags.output) printJson(terminal.out, { checks });
      else printTable(terminal.out, ['CHECK', 'RESULT', 'DETAIL'], rows);
      const problems = checks.filter(({ level }) => level === 'problem').length;
      if (problems > 0) throw new Error(`found ${counted(problems, 'problem')}`);
    });
}

function skipIfForbidden(error: unknown): CheckResult {
  if (!hasCode(error, 403)) throw error;
  return { level: 'skipped', message: messageOf(error) };
}
