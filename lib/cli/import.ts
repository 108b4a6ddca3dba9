import type { Command } from 'commander';
import { ReportedFailure } from './common/failure';
import { examples } from './common/help';
import type { Terminal } from './common/terminal';
import { importManifests } from './import/program';
import { isError, printProblems, readFiles } from './manifests';

/** Progress is shown only from this many objects on. */
const MANY_OBJECTS = 100;

export function define(command: Command, { stdin, out, err }: Terminal): void {
  command
    .argument('<file...>', 'YAML or JSON files, folders of them, or - for standard input')
    .addHelpText(
      'after',
      examples({
        'Turn manifests into a program': 'shardkit import manifests/ > main.ts',
        'Adopt what runs in a cluster': 'kubectl get gameserversets -o yaml | shardkit import - > main.ts',
        'Convert an Agones Fleet and its autoscaler': 'shardkit import fleet.yaml autoscaler.yaml > main.ts',
      }),
    )
    .action(async (paths: string[]) => {
      const parsed = await readFiles(paths, stdin);
      printProblems(err, parsed.problems);
      if (parsed.problems.some(isError)) throw new ReportedFailure();
      if (parsed.manifests.length === 0) throw new Error(`no Kubernetes object in ${paths.join(', ')}`);
      const showsProgress = err.isTerminal && parsed.manifests.length >= MANY_OBJECTS;
      const { program, problems } = importManifests(parsed.manifests, (done, all) => {
        if (showsProgress) err.write(`\rImporting ${done + 1} of ${all}`);
      });
      if (showsProgress) err.write('\r\x1b[K');
      printProblems(err, problems);
      if (program === undefined) throw new ReportedFailure();
      out.write(program);
    });
}
