import { App, Chart } from 'cdk8s';
import type { Command } from 'commander';
import { GamePlatform } from '../constructs/platform';
import { examples } from './common/help';
import type { Terminal } from './common/terminal';

export function define(command: Command, { out }: Terminal): void {
  command
    .option('--no-crds', 'leave out the CRDs, for a cluster where another tool installs them')
    .option('--beside-openkruise', 'for a cluster that keeps OpenKruise, and for shardkit adopt')
    .addHelpText(
      'after',
      examples({
        'Install or upgrade the controllers': 'shardkit platform | kubectl apply -f -',
        'Keep them in a GitOps repository': 'shardkit platform > clusters/production/shardkit.yaml',
      }) + "\n\nThe CRDs replace OpenKruise's and OpenKruiseGame's: do not apply them where either is installed.",
    )
    .action(({ crds, besideOpenkruise }: { crds: boolean; besideOpenkruise?: boolean }) => {
      const app = new App();
      new GamePlatform(new Chart(app, 'platform'), 'platform', { crds, besideOpenKruise: besideOpenkruise });
      out.write(app.synthYaml());
    });
}
