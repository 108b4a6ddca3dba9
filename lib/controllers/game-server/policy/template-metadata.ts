import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { Annotation } from '../../../api/game-server/keys';
import type { MetadataPatch } from '../../../api/kubernetes/metadata-patch';
import { canonicalJson, digestOf } from '../../../support/equality';
import { parsedJson } from '../../../support/json';

type Strings = Record<string, string>;

/**
 * The labels and annotations that a GameServer takes from its set's template: only the keys whose value has changed
 * since they were last copied. A hook label that the game has released therefore stays released when another key
 * changes. No key is ever removed.
 */
export function templateMetadataPatch(template: ObjectMeta | undefined, server: ObjectMeta): MetadataPatch {
  const [labels, annotations] = [template?.labels ?? {}, template?.annotations ?? {}];
  const hash = digestOf({ labels, annotations });
  if (server.annotations?.[Annotation.templateMetadataHash] === hash) return {};

  const taken = recordOf(server);
  const record = { labels: digests(labels), annotations: digests(annotations) };
  const isEmpty = Object.keys({ ...labels, ...annotations }).length === 0;
  return {
    labels: newSince(labels, taken?.labels),
    annotations: {
      ...newSince(annotations, taken?.annotations),
      [Annotation.templateMetadataHash]: hash,
      [Annotation.templateMetadata]: isEmpty ? null : canonicalJson(record),
    },
  };
}

function digests(entries: Strings): Strings {
  return Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, digestOf(value)]));
}

function newSince(entries: Strings, taken: Strings | undefined): Strings {
  return Object.fromEntries(Object.entries(entries).filter(([key, value]) => taken?.[key] !== digestOf(value)));
}

function recordOf({ annotations }: ObjectMeta): { labels?: Strings; annotations?: Strings } | null {
  return (parsedJson(annotations?.[Annotation.templateMetadata]) ?? null) as ReturnType<typeof recordOf>;
}
