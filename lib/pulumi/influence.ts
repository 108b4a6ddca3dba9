// The constructs know nothing of outputs. Which fields an output reaches, and so which are secret or unknown, is found by
// synthesising again with another value in its place.
import { sameJson } from '../support/equality';
import { formatPath, type Path } from '../support/field-error';
import { valueAt } from '../support/json';
import type { Manifest } from '../constructs/platform/objects';
import { isPlain } from '../constructs/workload/merge';
import { isOfOurKinds } from './deployment';
import { type Props, type Settled, type Source, withValue } from './inputs';
import type { Objects, Wrapped } from './synthesis';

export type Synthesise = (props: Props) => Objects;

/** Props that synthesise, with a guess in the place of each unknown. */
export interface Draft {
  readonly props: Props;
  readonly objects: Objects;
  /** Why no guess would do, in which case only the plain props were used. */
  readonly failure?: Error;
}

/** A field that an output reaches. */
export interface Reach {
  readonly source: Source;
  readonly object: string;
  readonly field: Path;
}

/** An unknown has no type at run time, so it is tried as text, as a number, and left out. */
const GUESSES = ['text', 'number', 'absent'] as const;
const MAX_ATTEMPTS = 100;

export function draftOf({ props, sources }: Settled, wrapped: Wrapped, synthesise: Synthesise): Draft {
  const unknowns = sources.filter(({ known }) => !known);
  if (unknowns.length === 0) return { props, objects: synthesise(props) };
  const guessing = (guesses: readonly number[]): Props =>
    unknowns.reduce((sum, { path }, index) => {
      const values = { text: `unknown${index}`, number: index + 1, absent: valueAt(wrapped.standIns, path) };
      return withValue(sum, path, values[GUESSES[guesses[index] ?? 0]!]);
    }, props);
  let failure: Error | undefined;
  for (const guesses of assignments(unknowns.length)) {
    const guessed = guessing(guesses);
    try {
      return { props: guessed, objects: synthesise(guessed) };
    } catch (error) {
      failure ??= error as Error;
    }
  }
  const deciding = [...(wrapped.plain ?? []), ...(wrapped.plainKeys ?? [])];
  const kept = Object.entries(guessing([])).filter(([key]) => deciding.includes(key));
  const outline = { ...wrapped.standIns, ...Object.fromEntries(kept) };
  return { props: outline, objects: synthesise(outline), failure };
}

/** A guess for each unknown, those with the most text first. */
function assignments(count: number): number[][] {
  const found = [Array<number>(count).fill(0)];
  for (const earlier of found) {
    for (let index = earlier.findLastIndex(Boolean) + 1; index < count; index++) {
      if (found.length >= MAX_ATTEMPTS) return found;
      found.push(earlier.with(index, 1), earlier.with(index, 2));
    }
  }
  return found;
}

export function reachesOf(source: Source, draft: Draft, wrapped: Wrapped, synthesise: Synthesise): Reach[] {
  const elsewhere = anywhere(source, draft.objects);
  for (const other of othersFor(source, valueAt(draft.props, source.path), wrapped)) {
    let objects: Objects;
    try {
      objects = synthesise(withValue(draft.props, source.path, other));
    } catch {
      continue;
    }
    const reaches = [...draft.objects].flatMap(([object, manifest]) =>
      differences(manifest, objects.get(object) ?? identityOf(manifest), []).map((field) => ({
        source,
        object,
        field,
      })),
    );
    if (source.secret && reaches.some(({ field }) => /^metadata\.name(space)?$/.test(formatPath(field)))) {
      throw new Error(
        `${formatPath(source.path)} is a secret, but an object's name or namespace is made from it, and Pulumi ` +
          'cannot hide those; give the name prop, or use pulumi.unsecret()',
      );
    }
    if (reaches.length > 0) return draft.failure ? [...reaches, ...elsewhere] : reaches;
  }
  return elsewhere;
}

function othersFor({ known, path }: Source, value: unknown, { standIns }: Wrapped): unknown[] {
  const absent = known ? [valueAt(standIns, path)] : [];
  if (typeof value === 'number') return [value + 1, value - 1, ...absent];
  if (typeof value === 'string') return [`${value}0`, 'other', ...absent];
  return typeof value === 'boolean' ? [!value] : absent;
}

function identityOf({ apiVersion, kind, metadata }: Manifest): object {
  return { apiVersion, kind, metadata: { ...metadata, labels: undefined, annotations: undefined } };
}

function differences(ours: unknown, theirs: unknown, path: Path): Path[] {
  if (ours === undefined || sameJson(ours, theirs)) return [];
  const inside = (steps: Path): Path[] =>
    steps.flatMap((step) => differences(valueAt(ours, [step]), valueAt(theirs, [step]), [...path, step]));
  if (Array.isArray(ours) && Array.isArray(theirs) && ours.length === theirs.length) return inside([...ours.keys()]);
  if (!isPlain(ours) || !isPlain(theirs)) return [path];
  // A key can tell a secret too. The provider must be able to read the name, whatever else is hidden.
  const opens = ['', 'metadata'].includes(path.join()) || Object.keys(ours).every((key) => key in theirs);
  return opens ? inside(Object.keys(ours)) : [path];
}

/** For an output that cannot be followed. */
function anywhere(source: Source, objects: Objects): Reach[] {
  return [...objects].flatMap(([object, manifest]) => {
    if (manifest.kind === 'CustomResourceDefinition') return [];
    const fields = source.secret ? differences(manifest, identityOf(manifest), []) : updatableFieldsOf(manifest);
    return fields.map((field) => ({ source, object, field }));
  });
}

/** A preview shows an object as replaced when its data, its selector or its cluster IP is unknown. */
function updatableFieldsOf(manifest: Manifest): Path[] {
  const spec = valueAt(manifest, ['spec']);
  if (!isPlain(spec) || spec.clusterIP === 'None') return [];
  if (isOfOurKinds(manifest)) return [['spec']];
  return Object.keys(spec).flatMap((key) => (key === 'selector' ? [] : [['spec', key]]));
}
