import { few } from '../../support/wording';
import type { Kube } from '../../runtime/kube/client';
import { printWarning } from '../frame/print';
import type { Applier } from './applier';
import { awaitCrds, awaitManagers } from './await-platform';
import { awaitGone, type Removable, RUNNING } from './removal';
import type { Stages } from './stages';
import type { Waiter } from './waiter';

/** Applies all but the games, waits for the CRDs and the managers, and then deletes what `findObsolete` found. */
export async function rollOutPlatform(
  kube: Kube,
  { foundation, platform }: Stages,
  obsolete: readonly Removable[],
  applier: Applier,
  waiter: Waiter,
): Promise<void> {
  const { dryRun } = applier;
  await applier.apply(foundation);
  if (!dryRun) await awaitCrds(kube, foundation, waiter);
  await applier.apply(platform);
  if (!dryRun) await awaitManagers(kube, platform, waiter);

  const running = obsolete.filter(({ resource }) => RUNNING.includes(resource));
  await applier.prune(running);
  const left = async (): Promise<Removable[]> => {
    const found = await Promise.all(running.map(({ resource, metadata }) => kube.get(resource, metadata)));
    return running.filter((_, index) => found[index]);
  };
  const stragglers = dryRun ? [] : await awaitGone(left, waiter.clock);
  if (stragglers.length > 0) printWarning(waiter.output, `the pods of ${few(stragglers)} did not stop; going on`);
  await applier.prune(obsolete.filter((one) => !running.includes(one)));
}
