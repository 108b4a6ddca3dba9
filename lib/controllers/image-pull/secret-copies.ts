import { createHash } from 'node:crypto';
import type { Secret } from 'kubernetes-types/core/v1';
import { Secrets } from '../../api/kubernetes/resources';
import { sameJson } from '../../support/equality';
import type { ImagePullJob } from '../../api/image-pull/image-pull-job';
import { isDnsSubdomain } from '../../api/kubernetes/names';
import { CopyAnnotation } from '../../api/image-pull';
import { keyOf, refOf, type Stored } from '../../api/kubernetes/object';
import type { SecretReference } from './policy/node-image';
import type { Index } from '../../runtime/cache/key-index';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';

type Job = Stored<ImagePullJob>;

const REGISTRY_TYPES: readonly unknown[] = ['kubernetes.io/dockerconfigjson', 'kubernetes.io/dockercfg'];
const MODE = 'batch';
/** Sources are read by name and never watched, since a watch would take the right to list every Secret. */
export const REREAD_MS = 30_000;

function sourcesOf({ metadata: { namespace, deletionTimestamp }, spec, status }: Job): string[] {
  const open = !deletionTimestamp && !status?.completionTime;
  return open ? (spec.pullSecrets ?? []).filter(isDnsSubdomain).map((name) => keyOf({ namespace, name })) : [];
}

function referenceTo(source: string, home: string): SecretReference & { name: string } {
  const { name, namespace } = refOf(source);
  if (namespace === home) return { namespace, name };
  // Only a Secret of this name is ever written or deleted. The prefix keeps it apart from OpenKruise's copy.
  const suffix = createHash('sha256').update(`shardkit/${source}`).digest('hex').slice(0, 6);
  return { namespace: home, name: `${name.slice(0, 240).replace(/\.$/, '')}-${suffix}`, mode: MODE };
}

/** Keeps a copy of each open job's pull Secrets where the daemons can read it, and no longer. */
export class SecretCopies {
  private readonly home: string;
  private readonly copies: Cache<Stored<Secret>>;
  private readonly users: Index<Job>;
  private readonly copiedAtMs = new Map<string, number>();

  constructor(
    private readonly manager: Manager,
    jobs: Cache<Job>,
  ) {
    this.home = manager.kube.mode.pullSecretNamespace;
    this.copies = manager.watch(Secrets, { namespace: this.home });
    this.users = jobs.index(sourcesOf);
    const sweeps = manager.control({
      name: 'pull-secrets',
      reconcile: (source) => this.sync(source).then(() => ({ on: 'change' })),
    });
    // Only a user's leaving is handled here. A job that needs a copy makes it, before it hands anything out.
    jobs.onChange((now, before) => {
      const kept = now ? sourcesOf(now) : [];
      for (const source of before ? sourcesOf(before) : []) if (!kept.includes(source)) sweeps.add(source);
    });
    this.copies.onChange((now, before) => {
      const source = now?.metadata.annotations?.[CopyAnnotation.source];
      if (source && !before) sweeps.add(source);
    });
  }

  /** Makes the job's copies current. A missing Secret is referred to all the same, since it may come before a retry. */
  async provideFor(job: Job): Promise<{ references: SecretReference[]; missing: string[] }> {
    const sources = sourcesOf(job);
    const missing: string[] = [];
    for (const source of sources) {
      const served = this.copyOf(source)?.metadata.annotations?.[CopyAnnotation.jobs]?.split(',');
      const fresh = this.manager.clock.monotonic() - (this.copiedAtMs.get(source) ?? -Infinity) < REREAD_MS;
      const usable = (fresh && served?.includes(keyOf(job.metadata))) || (await this.sync(source));
      if (!usable) missing.push(refOf(source).name);
    }
    return { references: sources.map((source) => referenceTo(source, this.home)), missing };
  }

  private copyOf(source: string): Stored<Secret> | undefined {
    return this.copies.get(keyOf(referenceTo(source, this.home)));
  }

  private async sync(source: string): Promise<boolean> {
    const { kube, clock } = this.manager;
    const found = this.users.count(source) > 0 ? await kube.get(Secrets, refOf(source)) : undefined;
    const original = REGISTRY_TYPES.includes(found?.type) ? found : undefined;
    const { namespace, name, mode } = referenceTo(source, this.home);
    if (!mode) return original !== undefined;

    const copy = this.copyOf(source);
    // Somebody else's Secret of this name is neither overwritten nor used.
    if (copy && copy.metadata.annotations?.[CopyAnnotation.source] !== source) return false;
    const jobs = this.users.get(source).map(({ metadata }) => keyOf(metadata));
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
