// Faults that affect the real world on disk: it is changed, wiped and restored, and its store is damaged.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { cluster, eventually } from '../support';
import { damage, type Repository, restic, snapshotsIn } from '../support/object-store';
import { describeWorld, vandalise, writeWorld } from '../support/worlds';
import type { Dice } from './dice';
import { HALF_RESTORED, isFailedPrune, isServing, labelOf, noticeOn } from './facts';
import { REAL } from './sets';
import type { Stage } from './stage';
import { join } from './users';

export const MISHAPS = ['grief a world', 'wipe a world', 'damage the store'] as const;
const PATIENT = { timeoutMs: 180_000 };
const server = REAL.restored;

export class World {
  private readonly folder: string;
  private asked = 0;
  /** Each state of the files that must not be lost. */
  private readonly played: string[][] = [];
  /** The files in each snapshot that has been read. */
  private readonly stored = new Map<string, string[]>();

  constructor(
    private readonly stage: Stage,
    private readonly repository: Repository,
    private readonly dice: Dice,
  ) {
    this.folder = joinPath(cluster.dir, 'volumes', this.claim().metadata.uid);
  }

  /** Backs the world up, then injects each fault at least once and until the signal. A restore follows each fault. */
  async live(signal: AbortSignal) {
    const { journal, observer } = this.stage;
    writeWorld(this.folder);
    this.played.push(describeWorld(this.folder));
    const from = await this.insist('GameServerBackup', { server });
    const strikes = {
      'grief a world': () => this.play(),
      'wipe a world': () => this.wipe(),
      'damage the store': () => this.damageStore(from),
    };
    for (let first = true; first || !signal.aborted; first = false) {
      for (const mishap of this.dice.shuffled([...MISHAPS])) {
        if (!first && signal.aborted) break;
        journal.note(`fault ${mishap}`);
        await strikes[mishap]();
        journal.count(mishap);
        if (!(await this.allExist())) return;
        const skipSafetyCopy = mishap === 'wipe a world' || (!first && this.dice.chance(50));
        while ((await this.restore({ from, skipSafetyCopy })) !== 'Succeeded');
        if (!(await this.allExist())) return;
        await eventually(() => isServing(observer.get('Pod', server)), PATIENT);
      }
    }
  }

  private claim = () => this.stage.observer.get('PersistentVolumeClaim', `data-${server}`);

  private play() {
    vandalise(this.folder);
    writeFileSync(joinPath(this.folder, 'castle'), randomUUID());
  }

  /** The set keeps one backup, so two backups of the empty volume trigger a prune. */
  private async wipe() {
    const { observer } = this.stage;
    for (const name of readdirSync(this.folder)) rmSync(joinPath(this.folder, name), { recursive: true });
    const expired = await this.insist('GameServerBackup', { server });
    await this.insist('GameServerBackup', { server });
    await eventually(
      () => !observer.get('GameServerBackup', expired) || observer.all('Job').some(isFailedPrune),
      PATIENT,
    );
  }

  private async damageStore(from: string) {
    this.play();
    const mend = await damage(this.stage.scope, this.repository, this.dice.chance(50) ? 'lose' : 'corrupt');
    while (!['Damaged', 'Succeeded'].includes(await this.restore({ from, skipSafetyCopy: true })));
    await mend();
    await this.insist('RepositoryCheck', { set: REAL.set });
  }

  /** Runs a restore, checks the files, and returns the reason of its final condition. */
  private async restore(spec: { from: string; skipSafetyCopy: boolean }) {
    const { observer, journal } = this.stage;
    const before = describeWorld(this.folder);
    if (!spec.skipSafetyCopy) this.played.push(before);
    const pod = observer.get('Pod', server);
    const players = isServing(pod) ? await join(this.stage, pod) : undefined;
    const { status } = await this.ask('GameServerRestore', { server, ...spec });
    const waits = () => !!noticeOn(observer.get('Pod', server)) || !!status()?.completionTime;
    if (players?.joined) await eventually(waits, PATIENT);
    await players?.leave();

    const reason = await this.endOf(status);
    const found = describeWorld(this.folder);
    if (reason === 'Succeeded') journal.count('restore');
    const isRight =
      reason === 'Succeeded'
        ? isDeepStrictEqual(found, this.played[0])
        : isDeepStrictEqual(found, before) || (reason !== 'Damaged' && labelOf(this.claim(), HALF_RESTORED));
    if (!isRight) journal.violation('world at risk', server, `has the wrong files after a restore ended as ${reason}`);
    return reason;
  }

  /** Every world that was played on is on the volume, or in a snapshot that plain restic can read. */
  private async allExist() {
    const { scope, journal } = this.stage;
    const copies = await eventually(async () => {
      const ids = (await snapshotsIn(this.repository)).map(({ id }) => id);
      for (const id of ids.filter((one) => !this.stored.has(one))) {
        const target = mkdtempSync(joinPath(scope.dir, 'snapshot-'));
        await restic(this.repository, 'restore', '--no-lock', id, '--target', target, '--include', '/data');
        this.stored.set(
          id,
          readdirSync(target).flatMap((volume) => describeWorld(joinPath(target, volume))),
        );
      }
      return [describeWorld(this.folder), ...ids.map((id) => this.stored.get(id))];
    });
    const lost = this.played.findIndex((world) => !copies.some((copy) => isDeepStrictEqual(copy, world)));
    if (lost >= 0) journal.violation('world lost', server, `was played on, and its state ${lost} exists nowhere`);
    return lost < 0;
  }

  private async ask(kind: string, spec: object) {
    const { scope, observer } = this.stage;
    const metadata = { name: `work-${++this.asked}` };
    await eventually(() => scope.apply({ apiVersion: 'shardkit.dev/v1alpha1', kind, metadata, spec }), PATIENT);
    return { name: metadata.name, status: () => observer.get(kind, metadata.name)?.status };
  }

  private async endOf(status: () => any): Promise<string> {
    await eventually(() => ['Succeeded', 'Failed'].includes(status()?.phase), PATIENT);
    const { reason } = status().conditions[0];
    if (reason !== 'Succeeded') this.stage.journal.count(`backups, restores or checks that failed as ${reason}`);
    return reason;
  }

  /** Retries a request, since its Job may fail when containerd restarts. Returns the name of the one that succeeded. */
  private async insist(kind: string, spec: object) {
    for (;;) {
      const { name, status } = await this.ask(kind, spec);
      if ((await this.endOf(status)) === 'Succeeded') return name;
      await sleep(1000);
    }
  }
}
