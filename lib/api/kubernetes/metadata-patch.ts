import type { ObjectMeta } from 'kubernetes-types/meta/v1';

type Entries = Readonly<Record<string, string | null>>;

/** Labels and annotations to set on an object; `null` removes one. */
export interface MetadataPatch {
  readonly labels?: Entries;
  readonly annotations?: Entries;
}

/** Later patches win. */
export function mergePatches(...all: (MetadataPatch | undefined)[]): Required<MetadataPatch> {
  return {
    labels: Object.assign({}, ...all.map((patch) => patch?.labels)) as Entries,
    annotations: Object.assign({}, ...all.map((patch) => patch?.annotations)) as Entries,
  };
}

/** The part of a patch that would change an object, if any. Sending only that leaves others' edits alone. */
export function changesTo(metadata: ObjectMeta, patch: MetadataPatch): MetadataPatch | undefined {
  const labels = changed(metadata.labels, patch.labels);
  const annotations = changed(metadata.annotations, patch.annotations);
  return labels || annotations ? { labels, annotations } : undefined;
}

export function patchedMetadata<M extends ObjectMeta>(metadata: M, patch: MetadataPatch): M {
  const { labels, annotations } = mergePatches(metadata, patch);
  return { ...metadata, labels: present(labels), annotations: present(annotations) };
}

function changed(current: Entries | undefined, wanted: Entries = {}): Entries | undefined {
  const entries = Object.entries(wanted).filter(([key, value]) => (current?.[key] ?? null) !== value);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function present(entries: Entries): Record<string, string> {
  return Object.fromEntries(Object.entries(entries).filter((entry): entry is [string, string] => entry[1] !== null));
}
