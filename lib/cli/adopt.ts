import type { Command } from 'commander';
import { keyOf } from '../api/kubernetes/object';
import { Secrets } from '../api/kubernetes/resources';
import { BESIDE_OPENKRUISE } from '../api/platform/install-mode';
import { isOfPlatform } from '../api/schema/crd';
import type { ProviderConfig } from '../network/config';
import { systemClock } from '../runtime/clock';
import { modeChange } from '../runtime/installation';
import { counted } from '../support/wording';
import { awaitHandedOver, awaitObserved, handOver } from './adopt/hand-over';
import {
  findOpenKruiseGameManager,
  removeOpenKruiseGameManager,
  ROLLBACK_SECRET,
  stopOpenKruiseGameManager,
} from './adopt/openkruisegame-manager';
import { clusterDifferences, providerConfigIn } from './adopt/platform-file';
import { type SetSurvey, survey } from './adopt/survey';
import { addClusterFlags, type Cluster, type ClusterFlags, withCluster } from './common/cluster';
import { confirm } from './common/confirm';
import { timeoutFlag } from './common/duration';
import { oneLine } from './common/failure';
import { examples } from './common/help';
import { outputFlag, plain, printJson, printWarning } from './common/print';
import type { Terminal } from './common/terminal';
import { type Manifest, ownKindOf, readManifests } from './manifests';
import { Applier } from './operations/applier';
import { requirePlatformFits } from './operations/cluster-facts';
import { ProgressPoller } from './operations/progress-poller';
import { findObsolete } from './operations/prune';
import { rollOutPlatform } from './operations/roll-out-platform';
import { type DeployStages, locate, stagesOf } from './operations/stages';

interface Flags extends ClusterFlags {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly timeout: number;
  readonly output?: 'json';
}

const ROLLBACK_HINT =
  `OpenKruiseGame's manager and webhooks are saved in the Secret ${keyOf(ROLLBACK_SECRET)}. ` +
  'To go back, follow "Going back" in docs/differences.md: shardkit uninstall, hand the workloads back, and apply them.';

export function define(command: Command, terminal: Terminal): void {
  addClusterFlags(command)
    .argument('<platform-file>', 'a platform with besideOpenKruise: a file, a folder, or - for standard input')
    .option('--dry-run', 'check, list what would differ, and change nothing')
    .option('-y, --yes', 'do not ask')
    .addOption(timeoutFlag('10m'))
    .addOption(outputFlag('json'))
    .addHelpText(
      'after',
      examples({
        'Write the platform': 'shardkit platform --beside-openkruise > platform.yaml',
        'See whether every set can be taken over': 'shardkit adopt platform.yaml --dry-run',
        'Take over': 'shardkit adopt platform.yaml',
      }) + '\n\nIt acts on the whole cluster. If it is cut off, run it again.',
    )
    .action(async (path: string, flags: Flags) => {
      const all = await readManifests([path], terminal.stdin);
      const manifests = all.filter(({ object }) => isOfPlatform(object) && !ownKindOf(object));
      const config = providerConfigIn(manifests, path);
      const others = all.length - manifests.length;
      if (others > 0)
        printWarning(terminal.err, `${path}: only the platform is applied, not the ${counted(others, 'other object')}`);
      await withCluster({ ...flags, mode: BESIDE_OPENKRUISE }, terminal, (cluster) =>
        adopt(cluster, manifests, config, flags, terminal),
      );
    });
}

async function adopt(
  cluster: Cluster,
  manifests: readonly Manifest[],
  config: ProviderConfig,
  flags: Flags,
  terminal: Terminal,
): Promise<void> {
  const { kube, connection, namespace } = cluster;
  const { out } = terminal;
  const { dryRun = false } = flags;
  const refusal = await modeChange(kube);
  if (refusal) throw new Error(refusal);
  await requirePlatformFits(kube, manifests, terminal.err);
  const stages = stagesOf(await locate(kube, manifests, namespace));
  const [manager, surveys] = await Promise.all([findOpenKruiseGameManager(kube), survey(kube, config)]);
  const clusterWide = manager ? await clusterDifferences(kube, manager, config) : [];
  const sets = surveys.map(({ set: { metadata }, pods, obstacles, differences }) => {
    return { namespace: metadata.namespace ?? '', name: metadata.name, servers: pods.length, obstacles, differences };
  });
  const report = (adopted: boolean): void => {
    if (flags.output) printJson(out, { dryRun, adopted, differences: clusterWide, sets });
  };
  if (!flags.output) printSurveys(terminal, surveys, clusterWide);

  const blocked = sets.filter(({ obstacles }) => obstacles.length > 0).map(keyOf);
  if (blocked.length > 0 || dryRun) report(false);
  if (blocked.length > 0) throw new Error(`nothing was changed: ${blocked.join(', ')} cannot be taken over yet`);
  if (dryRun) return flags.output ? undefined : out.line('Every set can be taken over (dry run: nothing was changed).');
  if (!flags.yes) {
    const where = plain(connection.context ?? connection.server);
    await confirm(terminal, `Retire OpenKruiseGame on ${where}, and take over ${counted(sets.length, 'set')}?`);
  }

  await takeOver(cluster, stages, config, flags, terminal).catch((cause: unknown) => {
    report(false);
    throw new Error(`${oneLine(cause)}. No game was restarted; run shardkit adopt again to go on`, { cause });
  });
  report(true);
  if (flags.output) return;
  out.line(`shardkit has taken over ${counted(sets.length, 'set')}. Never run helm uninstall on OpenKruiseGame.`);
  if (await kube.get(Secrets, ROLLBACK_SECRET)) out.line(ROLLBACK_HINT);
}

/** Every step is idempotent, so a second run continues where an interrupted one stopped. */
async function takeOver(
  { kube }: Cluster,
  stages: DeployStages,
  config: ProviderConfig,
  flags: Flags,
  { err }: Terminal,
): Promise<void> {
  const poller = new ProgressPoller(err, systemClock, flags.timeout);
  const applier = new Applier(kube, false, err);
  const install = async (): Promise<void> =>
    rollOutPlatform(kube, stages, await findObsolete(kube, stages.platform), applier, poller);
  const manager = await findOpenKruiseGameManager(kube);
  // Our managers stand down while OpenKruiseGame's exists, so we can check that they start before we stop it. If it is
  // already gone, ours would act at once, so they must start last.
  await (manager ? install() : rollOutPlatform(kube, { ...stages, platform: [] }, [], applier, poller));
  if (manager) err.line("Stopping OpenKruiseGame's manager");
  await stopOpenKruiseGameManager(kube, manager, poller);

  // Read again, because OpenKruiseGame's manager may have scaled a set since the first check.
  const surveys = await survey(kube, config);
  const [obstacle] = surveys.flatMap(({ set, obstacles }) => obstacles.map((one) => `${keyOf(set.metadata)}: ${one}`));
  if (obstacle)
    throw new Error(`OpenKruiseGame's manager is stopped, but a set has changed since the check: ${obstacle}`);
  for (const one of surveys) await handOver(kube, one);
  await awaitHandedOver(kube, surveys, poller);
  await removeOpenKruiseGameManager(kube, manager);
  if (!manager) await install();
  await awaitObserved(kube, poller);
}

function printSurveys({ out }: Terminal, surveys: readonly SetSurvey[], clusterWide: readonly string[]): void {
  for (const remark of clusterWide) out.line(plain(remark));
  for (const { set, pods, obstacles, differences } of surveys) {
    const same = obstacles.length + differences.length === 0 ? ', nothing differs' : '';
    out.line(plain(`GameServerSet ${keyOf(set.metadata)}: ${counted(pods.length, 'server')}${same}`));
    for (const obstacle of obstacles) out.line(`  ${out.paint('red', 'stops it:')} ${plain(obstacle)}`);
    for (const difference of differences) out.line(`  ${plain(difference)}`);
  }
}
