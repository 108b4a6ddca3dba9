import { join as joinPath } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { cluster, eventually } from '../support';
import { describeWorld, vandalise, writeWorld } from '../support/worlds';
import type { Dice } from './dice';
import { HALF_RESTORED, isServing, labelOf, noticeOn } from './facts';
import { REAL } from './sets';
import type { Stage } from './stage';
import { join } from './users';

const PATIENT = { timeoutMs: 180_000 };
const server = REAL.restored;

/** Backs a real world up, and then spoils and restores it until the signal, at least once. */
export async function restoreWorlds(stage: Stage, dice: Dice, signal: AbortSignal) {
  const { scope, observer, journal } = stage;
  const claim = () => observer.get('PersistentVolumeClaim', `data-${server}`);
  const world = joinPath(cluster.dir, 'volumes', claim().metadata.uid);
  let asked = 0;
  const ask = async (kind: string, spec: object) => {
    const metadata = { name: `work-${++asked}` };
    await eventually(() => scope.apply({ apiVersion: 'shardkit.dev/v1alpha1', kind, metadata, spec }), PATIENT);
    return () => observer.get(kind, metadata.name)?.status;
  };
  /** A Job may fail when containerd goes down under it. */
  const succeeds = async (status: () => any) => {
    await eventually(() => ['Succeeded', 'Failed'].includes(status()?.phase), PATIENT);
    if (status().phase === 'Failed')
      journal.count(`backups or restores that failed as ${status().conditions[0].reason}`);
    return status().phase === 'Succeeded';
  };

  writeWorld(world);
  const original = describeWorld(world);
  while (!(await succeeds(await ask('GameServerBackup', { server })))) await sleep(1000);

  for (let whole = true, first = true; !whole || first || !signal.aborted; first = false) {
    if (whole) vandalise(world);
    const spoilt = describeWorld(world);
    const pod = observer.get('Pod', server);
    const players = isServing(pod) ? await join(stage, pod) : undefined;
    const status = await ask('GameServerRestore', { server, skipSafetyCopy: first || dice.chance(70) });
    const waits = () => !!noticeOn(observer.get('Pod', server)) || !!status()?.completionTime;
    if (players?.joined) await eventually(waits, PATIENT);
    await players?.leave();

    whole = await succeeds(status);
    const found = describeWorld(world);
    if (whole) journal.count('restore');
    if (
      whole
        ? !isDeepStrictEqual(found, original)
        : !isDeepStrictEqual(found, spoilt) && !labelOf(claim(), HALF_RESTORED)
    ) {
      journal.violation('world at risk', server, `has the wrong files after a restore that ${status().phase}`);
    }
    if (whole && !signal.aborted) await eventually(() => isServing(observer.get('Pod', server)), PATIENT);
  }
}
