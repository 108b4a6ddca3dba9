import { withDefaults } from '../../api/schema/kind';
import { GameServerSets } from '../../api/game-server-set/schema';
import { StatefulSets } from '../../api/stateful-set/schema';
import { MAX_REPLICAS } from '../../api/stateful-set/id-validation';
import { kindOf, type Subject } from '../../plan/subject';
import { formatProblem, type Manifest, ownKindOf, problemsOf } from '../manifests';

/** A set as a file declares it. Its spec may still hold anything. */
export interface Declared {
  readonly set: Subject;
  readonly manifest: Manifest;
  /** Whether the file gives `replicas`. */
  readonly counted: boolean;
}

/** A plan takes time for each server. */
const MOST_SERVERS = 1_000_000;

export function setKey({ kind, metadata: { namespace, name } }: Subject): string {
  return `${namespace}/${name}/${kind}`;
}

/** The sets among some manifests, by key. One without a namespace is in `namespace`. */
export function setsIn(manifests: readonly Manifest[], namespace: string): Map<string, Declared> {
  const sets = new Map<string, Declared>();
  for (const manifest of manifests) {
    const { apiVersion, kind, metadata, spec } = manifest.object as Partial<Subject>;
    // A set with a misspelt apiVersion is kept, to be refused; passed by, it would look deleted.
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
    } as Subject;
    const first = sets.get(setKey(set))?.manifest;
    if (first) fail('name', `is also declared at ${first.file}:${first.lineOf(['metadata', 'name'])}; keep one`);
    sets.set(setKey(set), { set, manifest, counted: typeof spec?.replicas === 'number' });
  }
  // A count past a set's own limit is refused with that set.
  const counts = Array.from(sets.values(), ({ set }) => Number(set.spec?.replicas)).filter(
    (n) => n > 0 && n <= MAX_REPLICAS,
  );
  const servers = counts.reduce((sum, count) => sum + count, 0);
  if (servers > MOST_SERVERS) {
    throw new Error(
      `the sets declare ${servers} servers, and a plan takes at most ${MOST_SERVERS}; plan one cluster at a time`,
    );
  }
  return sets;
}

/** As `setsIn`, for NEW: a set whose kind is misspelt must not pass for one that was deleted. */
export function wantedSetsIn(manifests: readonly Manifest[], namespace: string): Map<string, Declared> {
  const strangers = manifests.filter(({ object }) => !ownKindOf(object));
  const misspelt = problemsOf(strangers).find(({ path }) => path[0] === 'kind');
  if (misspelt) throw new Error(formatProblem(misspelt));
  return setsIn(manifests, namespace);
}
