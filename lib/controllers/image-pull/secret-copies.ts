import type { Secret } from 'kubernetes-types/core/v1';
import { createHash } from 'node:crypto';
import { CopyAnnotation } from '../../api/image-pull';
import type { ImagePullJob } from '../../api/image-pull/image-pull-job';
import { isDnsSubdomain } from '../../api/kubernetes/names';
import { keyOf, refOf, type Stored } from '../../api/kubernetes/object';
import { Secrets } from '../../api/kubernetes/resources';
import type { Index } from '../../runtime/cache/key-index';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';
import { sameJson } from '../../support/equality';
import type { SecretReference } from './policy/node-image';

type Job = Stored<ImagePullJob>;

const REGISTRY_TYPES: readonly unknown[] = ['kubernetes.io/dockerconfigjson', 'kubernetes.io/dockercfg'];
const MODE = 'batch';
/** Sources are read by name and never watched, since a watch would take the right to list every Secret. */
export const REREAD_MS = 30_000;

function sourcesOf({ metadata: { namespace, deletionTimestamp }, spec, status }: Job): string[] {
  const open = !deletionTimestamp && !status?.completionTime;
  return open ? (spec.pullSecrets ?? []).filter(isDnsSubdomain).map((name) => keyOf({ namespace, name })) : [];
}

function referenceTo(source: string, copyNamespace: string): SecretReference & { name: string } {
  const { name, namespace } = refOf(source);
  if (namespace === copyNamespace) return { namespace, name };
  // Only a Secret of this name is ever written or deleted. The prefix keeps it apart from OpenKruise's copy.
  const suffix = createHash('sha256').update(`shardkit/${source}`).digest('hex').slice(0, 6);
  return { namespace: copyNamespace, name: `${name.slice(0, 240).replace(/\.$/, '')}-${suffix}`, mode: MODE };
}

/**
 * Copies a job's pull Secrets to the namespace that the daemons can read, and deletes the copies when no open job needs
 * them.
 */
export class SecretCopies {
  private readonly copyNamespace: string;
  private readonly copies: Cache<Stored<Secret>>;
  private readonly jobsBySource: Index<Job>;
  private readonly copiedAtMs = new Map<string, number>();

  constructor(
    private readonly manager: Manager,
    jobs: Cache<Job>,
  ) {
    this.copyNamespace = manager.kube.mode.pullSecretNamespace;
    this.copies = manager.watch(Secrets, { namespace: this.copyNamespace });
    this.jobsBySource = jobs.index(sourcesOf);
    // This controller only cleans up. A job that needs a copy makes it in `provideFor`, before any node is told to pull.
    const releasedBy = (job: Job, key: string): string[] => {
      const current = jobs.get(key);
      const kept = current ? sourcesOf(current) : [];
      return sourcesOf(job).filter((source) => !kept.includes(source));
    };
    manager
      .control({ name: 'pull-secrets', reconcile: (source) => this.sync(source).then(() => ({ on: 'change' })) })
      .watches(jobs, releasedBy)
      .watches(this.copies, ({ metadata }) => metadata.annotations?.[CopyAnnotation.source], {
        when: (_, before) => !before,
      });
  }

  /**
   * Brings the job's copies up to date. A missing Secret is still referenced, because it may be created before a retry.
   */
  async provideFor(job: Job): Promise<{ references: SecretReference[]; missing: string[] }> {
    const sources = sourcesOf(job);
    const missing: string[] = [];
    for (const source of sources) {
      const served = this.copyOf(source)?.metadata.annotations?.[CopyAnnotation.jobs]?.split(',');
      const fresh = this.manager.clock.monotonic() - (this.copiedAtMs.get(source) ?? -Infinity) < REREAD_MS;
      const usable = (fresh && served?.includes(keyOf(job.metadata))) || (await this.sync(source));
      if (!usable) missing.push(refOf(source).name);
    }
    return { references: sources.map((source) => referenceTo(source, this.copyNamespace)), missing };
  }

  private copyOf(source: string): Stored<Secret> | undefined {
    return this.copies.get(keyOf(referenceTo(source, this.copyNamespace)));
  }

  private async sync(source: string): Promise<boolean> {
    const { kube, clock } = this.manager;
    const found = this.jobsBySource.count(source) > 0 ? await kube.get(Secrets, refOf(source)) : undefined;
    const original = REGISTRY_TYPES.includes(found?.type) ? found : undefined;
    const { namespace, name, mode } = referenceTo(source, this.copyNamespace);
    if (!mode) return original !== undefined;

    const copy = this.copyOf(source);
    // Never overwrite or use a Secret of this name that is not our copy.
    if (copy && copy.metadata.annotations?.[CopyAnnotation.source] !== source) return false;
    const jobs = this.jobsBySource.get(source).map(({ metadata }) => keyOf(metadata));
    const wanted = jobs.length > 0 ? original : undefined;
    const annotations = {
      [CopyAnnotation.source]: source,
      [CopyAnnotation.jobs]: jobs.sort().join(','),
      [CopyAnnotation.mode]: MODE,
    };
    // A Secret's type cannot be changed.
    const obsolete = copy && copy.type !== wanted?.type;
    if (obsolete) await kube.delete(Secrets, copy.metadata, { uid: copy.metadata.uid });
    if (!wanted) {
      this.copiedAtMs.delete(source);
      return false;
    }
    const { type, data } = wanted;
    if (!copy || obsolete) await kube.create(Secrets, { metadata: { namespace, name, annotations }, type, data });
    else if (!sameJson([copy.data, copy.metadata.annotations], [data, annotations])) {
      await kube.replace(Secrets, { ...copy, metadata: { ...copy.metadata, annotations }, data });
    }
    this.copiedAtMs.set(source, clock.monotonic());
    return true;
  }
}
