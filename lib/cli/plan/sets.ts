import { GameServerSets } from '../../api/game-server-set';
import { withDefaults } from '../../api/schema/kind';
import { StatefulSets } from '../../api/stateful-set';
import { MAX_REPLICAS } from '../../api/stateful-set/id-validation';
import { kindOf, type PlannedSet } from '../../plan/planned-set';
import { formatProblem, type Manifest, ownKindOf, problemsOf } from '../manifests';

/** A set as a file declares it. Its spec is not validated yet. */
export interface DeclaredSet {
  readonly set: PlannedSet;
  readonly manifest: Manifest;
  /** Whether the file gives `replicas`. */
  readonly counted: boolean;
  /** Its file's folder within OLD or NEW, when both are folders. */
  readonly folder?: string;
}

/** Bounds the run time, which grows with the number of servers. */
const MAX_SERVERS = 1_000_000;

export function setKey({ kind, metadata: { namespace, name } }: PlannedSet): string {
  return `${namespace}/${name}/${kind}`;
}

/** The sets among some manifests, by key. One without a namespace is in `namespace`. */
export function setsIn(manifests: readonly Manifest[], namespace: string): Map<string, DeclaredSet> {
  const sets = new Map<string, DeclaredSet>();
  for (const manifest of manifests) {
    const { apiVersion, kind, metadata, spec } = manifest.object as Partial<PlannedSet>;
    // Keep a set with a misspelt apiVersion so that it is refused. If it were skipped, it would look deleted.
    const isSet =
      kind === GameServerSets.kind
        ? !apiVersion?.startsWith('agones.dev/')
        : kind === StatefulSets.kind && /kruise|shardkit/.test(apiVersion ?? '');
    if (!kind || !isSet) continue;
    const fail = (field: string, message: string): never => {
      const path = ['metadata', field];
      throw new Error(
        formatProblem({ severity: 'error', file: manifest.file, line: manifest.lineOf(path), manifest, path, message }),
      );
    };
    if (typeof metadata?.name !== 'string') fail('name', 'must be a string');
    if (typeof (metadata?.namespace ?? '') !== 'string') fail('namespace', 'must be a string');
    const set = {
      apiVersion,
      kind,
      metadata: { ...metadata, namespace: metadata?.namespace || namespace },
      spec: withDefaults(kindOf({ kind }) as never, spec),
    } as PlannedSet;
    const first = sets.get(setKey(set))?.manifest;
    if (first)
      fail(
        'name',
        `is also declared at ${first.file}:${first.lineOf(['metadata', 'name'])}; keep one, or plan each cluster's folder by itself`,
      );
    sets.set(setKey(set), { set, manifest, counted: typeof spec?.replicas === 'number' });
  }
  requireWithinLimit(sets.values());
  return sets;
}

export function requireWithinLimit(sets: Iterable<DeclaredSet>): void {
  // A count above the limit for one set is not added here, because that set is refused anyway.
  const counts = Array.from(sets, ({ set }) => Number(set.spec?.replicas)).filter((n) => n > 0 && n <= MAX_REPLICAS);
  const servers = counts.reduce((sum, count) => sum + count, 0);
  if (servers > MAX_SERVERS) {
    throw new Error(
      `the sets declare ${servers} servers, and a plan takes at most ${MAX_SERVERS}; plan one cluster at a time`,
    );
  }
}

/** `setsIn` for the NEW manifests. Throws on a misspelt kind, which would otherwise look like a deleted set. */
export function wantedSetsIn(manifests: readonly Manifest[], namespace: string): Map<string, DeclaredSet> {
  const otherKinds = manifests.filter(({ object }) => !ownKindOf(object));
  const misspelt = problemsOf(otherKinds).find(({ path }) => path[0] === 'kind');
  if (misspelt) throw new Error(formatProblem(misspelt));
  return setsIn(manifests, namespace);
}
