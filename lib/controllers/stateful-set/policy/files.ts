import type { ConfigMap, Pod, PodSpec } from 'kubernetes-types/core/v1';
import { digestOf } from '../../../support/equality';
import { FILES_ANNOTATION, FILES_DIGEST_ANNOTATION, FILES_SUFFIX, FILES_VOLUME } from '../../../api/stateful-set/files';
import { parsedAs } from '../../../support/json';
import { memberName } from '../../../api/kubernetes/names';
import { stringMap } from '../../../api/schema/fields';
import type { Settings } from './settings';

/** What the ConfigMap of a set's files holds. */
export interface StoredFiles {
  /** The digest of the list of files that it was synthesised with. */
  readonly madeFor: string | undefined;
  /** By key. */
  readonly digests: ReadonlyMap<string, string>;
}

export function storedFilesOf({ metadata, data }: ConfigMap): StoredFiles {
  return {
    madeFor: metadata?.annotations?.[FILES_DIGEST_ANNOTATION],
    digests: new Map(Object.entries(data ?? {}).map(([key, text]) => [key, digestOf(text)])),
  };
}

/** The ConfigMap that holds a pod's files, if it has any. */
export function filesConfigMapOf(spec: PodSpec | undefined): string | undefined {
  const name = spec?.volumes?.find((volume) => volume.name === FILES_VOLUME)?.configMap?.name;
  return name?.endsWith(FILES_SUFFIX) ? name : undefined;
}

/** The paths at which a pod has another text than the set wants. A server is never restarted to lose its text. */
export function staleFilesOf(pod: Pod, ordinal: number, settings: Settings): string[] {
  if (settings.files.length === 0) return [];
  return Object.entries(recordOn(pod) ?? {}).flatMap(([path, digest]) =>
    (wantedDigest(path, ordinal, settings) ?? digest) === digest ? [] : [path],
  );
}

/** Such a pod, as one from an earlier release is, counts as having what the ConfigMap holds now. */
export function lacksFilesRecord(pod: Pod, { files }: Settings): boolean {
  if (!filesConfigMapOf(pod.spec)) return false;
  const record = recordOn(pod);
  return !record || mountsOf(pod).some(({ path }) => !(path in record) && files.some((file) => file.path === path));
}

/** The annotation that completes a pod's record. Without a ConfigMap, the pod will get the one that the set describes. */
export function filesRecord(
  pod: Pod,
  ordinal: number,
  settings: Settings,
  stored: StoredFiles | undefined,
): Record<string, string> {
  const name = memberName(settings.set.metadata.name, ordinal);
  // The set's own digests come first, since a tool such as Flux may substitute variables in the texts.
  const asWanted = !stored || stored.madeFor === settings.filesDigest;
  const entries = mountsOf(pod).map(({ path, key }) => [
    path,
    (asWanted ? wantedDigest(path, ordinal, settings) : undefined) ??
      (stored && (stored.digests.get(key.replace(/^\$\(\w+\)/, name)) ?? '')),
  ]);
  return { [FILES_ANNOTATION]: JSON.stringify({ ...Object.fromEntries(entries), ...recordOn(pod) }) };
}

/**
 * The annotation for a pod whose record came from an older ConfigMap, and whose stale files in fact hold what this one
 * does. That is so when a tool has substituted variables in both.
 */
export function correctedRecord(
  pod: Pod,
  ordinal: number,
  settings: Settings,
  stored: StoredFiles,
): Record<string, string> | undefined {
  const [name, record, stale] = [pod.metadata?.name ?? '', recordOn(pod), staleFilesOf(pod, ordinal, settings)];
  const same = mountsOf(pod).filter(
    ({ path, key }) => stale.includes(path) && record?.[path] === stored.digests.get(key.replace(/^\$\(\w+\)/, name)),
  );
  if (same.length === 0 || stored.madeFor !== settings.filesDigest) return undefined;
  const wanted = Object.fromEntries(same.map(({ path }) => [path, wantedDigest(path, ordinal, settings)]));
  return { [FILES_ANNOTATION]: JSON.stringify({ ...record, ...wanted }) };
}

function wantedDigest(path: string, ordinal: number, { files }: Settings): string | undefined {
  const file = files.find((one) => one.path === path);
  return file?.digest ?? file?.digests?.[ordinal];
}

function recordOn({ metadata }: Pod): Record<string, string> | undefined {
  return parsedAs(stringMap, metadata?.annotations?.[FILES_ANNOTATION]);
}

function mountsOf({ spec }: Pod): { path: string; key: string }[] {
  return (spec?.containers ?? [])
    .flatMap(({ volumeMounts = [] }) => volumeMounts.filter(({ name }) => name === FILES_VOLUME))
    .map(({ mountPath, subPath, subPathExpr }) => ({ path: mountPath, key: subPath ?? subPathExpr ?? '' }));
}
