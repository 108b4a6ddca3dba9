import type { ManagedFieldsEntry } from 'kubernetes-types/meta/v1';
import { LAST_APPLIED } from '../api/game-server/keys';
import { withDefaults } from '../api/schema/kind';
import { isJsonObject, parsedJson } from '../support/json';
import { fieldsOf, kindOf, type PlannedSet } from './planned-set';

// Predicts what applying a manifest does to the fields that it leaves out. It uses only the live object's
// `managedFields`, since a dry run needs write permission and the name of the field manager that will apply.

type Tree = Readonly<Record<string, unknown>>;

/** The live set after `manifest` is applied by the field manager that applied it last, with conflicts forced. */
export function applied(live: PlannedSet, manifest: PlannedSet): PlannedSet {
  const { declared, others } = ownershipOf(live);
  const spec = withDefaults<unknown>(kindOf(live), merge(live.spec, manifest.spec, declared, others));
  return { ...live, spec } as PlannedSet;
}

/** The field manager that wrote a field of the spec, unless it is the one that applies the manifest. */
export function otherWriterOf(live: PlannedSet, field: readonly string[]): string | undefined {
  const { appliers, entries } = ownershipOf(live);
  const owns = (entry: ManagedFieldsEntry): boolean => field.reduce(childOf, specOf(entry)) !== undefined;
  return appliers.some(owns) ? undefined : entries.find(owns)?.manager;
}

interface Ownership {
  readonly entries: readonly ManagedFieldsEntry[];
  readonly appliers: readonly ManagedFieldsEntry[];
  /** The fields that the last manifest declared. The next manifest removes them by leaving them out. */
  readonly declared: readonly Tree[];
  /** The fields that other managers own, which stay even if the manifest leaves them out. */
  readonly others: readonly Tree[];
}

function ownershipOf(live: PlannedSet): Ownership {
  const entries = (live.metadata.managedFields ?? []).filter(specOf);
  const ofTemplate = entries
    .filter((entry) => childOf(specOf(entry), fieldsOf(live).template))
    .sort((a, b) => (a.time ?? '').localeCompare(b.time ?? ''));
  const applier = ofTemplate.findLast(({ operation }) => operation === 'Apply');
  if (!applier) {
    const declared = lastApplied(live);
    return { entries, appliers: ofTemplate, declared: declared ? [declared] : [], others: [] };
  }
  // Flux takes ownership of fields that were written with kubectl.
  const undoes = ({ manager, subresource }: ManagedFieldsEntry): boolean =>
    applier.manager === 'kustomize-controller' && !!manager?.startsWith('kubectl') && !subresource;
  const treesOf = (mine: boolean): Tree[] =>
    entries
      .filter((entry) => (entry === applier || undoes(entry)) === mine)
      .map(specOf)
      .filter((tree) => tree !== undefined);
  return { entries, appliers: [applier], declared: treesOf(true), others: treesOf(false) };
}

function specOf({ fieldsV1 }: ManagedFieldsEntry): Tree | undefined {
  return childOf(fieldsV1 as Tree | undefined, 'spec');
}

function childOf(tree: Tree | undefined, key: string): Tree | undefined {
  return tree?.[`f:${key}`] as Tree | undefined;
}

/** The spec of a client-side apply, in the form of managed fields. */
function lastApplied({ metadata }: PlannedSet): Tree | undefined {
  const asFields = (value: unknown): Tree =>
    isJsonObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [`f:${key}`, asFields(item)]))
      : {};
  return childOf(asFields(parsedJson(metadata.annotations?.[LAST_APPLIED])), 'spec');
}

/** Maps merge key by key. A list is replaced whole, as every list in our kinds is. */
function merge(live: unknown, manifest: unknown, declared: readonly Tree[], others: readonly Tree[]): unknown {
  if (!isJsonObject(live) || !isJsonObject(manifest)) return manifest;
  const result = new Map(Object.entries(manifest));
  for (const [key, value] of Object.entries(live)) {
    const childrenOf = (trees: readonly Tree[]): Tree[] => trees.map((tree) => childOf(tree, key)).filter(isJsonObject);
    const [mine, theirs] = [childrenOf(declared), childrenOf(others)];
    const given = result.get(key);
    if (given !== undefined) result.set(key, merge(value, given, mine, theirs));
    else if (mine.length === 0) result.set(key, value);
    else if (theirs.length > 0) result.set(key, isJsonObject(value) ? merge(value, {}, mine, theirs) : value);
  }
  return Object.fromEntries(result);
}
