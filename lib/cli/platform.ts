import { App, Chart } from 'cdk8s';
import { type Command, Option } from 'commander';
import { CLUSTER_KINDS, type ClusterKind } from '../api/platform/clusters';
import { ControllerImage } from '../constructs/controller-image';
import { GamePlatform } from '../constructs/platform';
import { examples } from './common/help';
import type { Terminal } from './common/terminal';

interface Flags {
  readonly cluster?: ClusterKind;
  readonly image?: string;
  readonly crds: boolean;
  readonly besideOpenkruise?: boolean;
}

export function define(command: Command, { out }: Terminal): void {
  command
    .addOption(
      new Option('--cluster <kind>', 'the kind of cluster, which shardkit doctor tells').choices(CLUSTER_KINDS),
    )
    .option('--image <name>', 'run the image that shardkit image push printed, in place of inline code')
    .option('--no-crds', 'leave out the CRDs, for a cluster where another tool installs them')
    .option('--beside-openkruise', 'for a cluster that keeps OpenKruise, and for shardkit adopt')
    .addHelpText(
      'after',
      examples({
        'Install or upgrade the controllers': 'shardkit platform | kubectl apply -f -',
        'Keep them in a GitOps repository': 'shardkit platform > clusters/production/shardkit.yaml',
      }) + "\n\nThe CRDs replace OpenKruise's and OpenKruiseGame's: do not apply them where either is installed.",
    )
    .action(({ cluster, image, crds, besideOpenkruise }: Flags) => {
      const app = new App();
      new GamePlatform(new Chart(app, 'platform'), 'platform', {
        cluster,
        crds,
        besideOpenKruise: besideOpenkruise,
        image: image === undefined ? undefined : ControllerImage.fromRegistry(image),
      });
      out.write(app.synthYaml());
    });
}
