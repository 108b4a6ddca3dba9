// Faults that affect the real world on disk: it is changed, wiped and restored, and its store is damaged.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { cluster, eventually } from '../support';
import { damage, type Repository, restic, snapshotsIn } from '../support/object-store';
import { describeWorld, vandalise, writeWorld } from '../support/worlds';
import type { FaultEnvironment } from './environment';
import { HALF_RESTORED, isFailedPrune, isServing, labelOf, noticeOn } from './fields';
import type { SeededRandom } from './seeded-random';
import { REAL } from './sets';
import { join } from './users';

export const WORLD_FAULTS = ['grief a world', 'wipe a world', 'damage the store'] as const;
const LONG_WAIT = { timeoutMs: 180_000 };
const server = REAL.restored;

export class WorldScenario {
  private readonly folder: string;
  private asked = 0;
  /** Each state of the files that must not be lost. */
  private readonly played: string[][] = [];
  /** The files in each snapshot that has been read. */
  private readonly stored = new Map<string, string[]>();

  constructor(
    private readonly environment: FaultEnvironment,
    private readonly repository: Repository,
    private readonly random: SeededRandom,
  ) {
    this.folder = joinPath(cluster.dir, 'volumes', this.claim().metadata.uid);
  }

  /** Backs the world up, then injects each fault at least once and until the signal. A restore follows each fault. */
  async run(signal: AbortSignal) {
    const { journal, observer } = this.environment;
    writeWorld(this.folder);
    this.played.push(describeWorld(this.folder));
    const from = await this.retryUntilSucceeded('GameServerBackup', { server });
    const injections = {
      'grief a world': () => this.play(),
      'wipe a world': () => this.wipe(),
      'damage the store': () => this.damageStore(from),
    };
    for (let first = true; first || !signal.aborted; first = false) {
      for (const fault of this.random.shuffled([...WORLD_FAULTS])) {
        if (!first && signal.aborted) break;
        journal.note(`fault ${fault}`);
        await injections[fault]();
        journal.count(fault);
        if (!(await this.allExist())) return;
        const skipSafetyCopy = fault === 'wipe a world' || (!first && this.random.chance(50));
        while ((await this.restore({ from, skipSafetyCopy })) !== 'Succeeded');
        if (!(await this.allExist())) return;
        await eventually(() => isServing(observer.get('Pod', server)), LONG_WAIT);
      }
    }
  }

  private claim = () => this.environment.observer.get('PersistentVolumeClaim', `data-${server}`);

  private play() {
    vandalise(this.folder);
    writeFileSync(joinPath(this.folder, 'castle'), randomUUID());
  }

  /** The set keeps one backup, so two backups of the empty volume trigger a prune. */
  private async wipe() {
    const { observer } = this.environment;
    for (const name of readdirSync(this.folder)) rmSync(joinPath(this.folder, name), { recursive: true });
    const expired = await this.retryUntilSucceeded('GameServerBackup', { server });
    await this.retryUntilSucceeded('GameServerBackup', { server });
    await eventually(
      () => !observer.get('GameServerBackup', expired) || observer.all('Job').some(isFailedPrune),
      LONG_WAIT,
    );
  }

  private async damageStore(from: string) {
    this.play();
    const mend = await damage(this.environment.scope, this.repository, this.random.chance(50) ? 'lose' : 'corrupt');
    while (!['Damaged', 'Succeeded'].includes(await this.restore({ from, skipSafetyCopy: true })));
    await mend();
    await this.retryUntilSucceeded('RepositoryCheck', { set: REAL.set });
  }

  /** Runs a restore, checks the files, and returns the reason of its final condition. */
  private async restore(spec: { from: string; skipSafetyCopy: boolean }) {
    const { observer, journal } = this.environment;
    const before = describeWorld(this.folder);
    if (!spec.skipSafetyCopy) this.played.push(before);
    const pod = observer.get('Pod', server);
    const players = isServing(pod) ? await join(this.environment, pod) : undefined;
    const { status } = await this.createRequest('GameServerRestore', { server, ...spec });
    const waits = () => !!noticeOn(observer.get('Pod', server)) || !!status()?.completionTime;
    if (players?.joined) await eventually(waits, LONG_WAIT);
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
    const { scope, journal } = this.environment;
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

  private async createRequest(kind: string, spec: object) {
    const { scope, observer } = this.environment;
    const metadata = { name: `work-${++this.asked}` };
    await eventually(() => scope.apply({ apiVersion: 'shardkit.dev/v1alpha1', kind, metadata, spec }), LONG_WAIT);
    return { name: metadata.name, status: () => observer.get(kind, metadata.name)?.status };
  }

  private async endOf(status: () => any): Promise<string> {
    await eventually(() => ['Succeeded', 'Failed'].includes(status()?.phase), LONG_WAIT);
    const { reason } = status().conditions[0];
    if (reason !== 'Succeeded') this.environment.journal.count(`backups, restores or checks that failed as ${reason}`);
    return reason;
  }

  /** Retries a request, since its Job may fail when containerd restarts. Returns the name of the one that succeeded. */
  private async retryUntilSucceeded(kind: string, spec: object) {
    for (;;) {
      const { name, status } = await this.createRequest(kind, spec);
      if ((await this.endOf(status)) === 'Succeeded') return name;
      await sleep(1000);
    }
  }
}
