import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import { stringify } from 'yaml';
import { BUILT_IMAGE_ANNOTATION, INLINE_CODE_LABEL, RELEASE_FLAG } from '../api/platform/controller-code';
import { isOfPlatform } from '../api/schema/crd';
import { CONFIG_HASH_ANNOTATION } from '../constructs/platform/manager';
import type { Manifest } from './resource-types';

function isManifest(value: unknown): value is Manifest {
  const { apiVersion, kind, metadata } = (value ?? {}) as Partial<Manifest>;
  return typeof apiVersion === 'string' && typeof kind === 'string' && typeof metadata === 'object';
}

/** Pass to `expect.addSnapshotSerializer`. Prints objects as YAML, with CRD schemas, inline code and hashes folded. */
export const serializer = {
  test(value: unknown): boolean {
    return isManifest(value) || (Array.isArray(value) && value.length > 0 && value.every(isManifest));
  },

  serialize(value: unknown, _config?: unknown, indentation = ''): string {
    const documents = fold([value].flat() as Manifest[]).map((object) =>
      stringify(object, { lineWidth: 0, aliasDuplicateObjects: false }),
    );
    return documents.join('---\n').trimEnd().replaceAll('\n', `\n${indentation}`);
  },
};

const SHARD_NAME = /-code-[0-9a-f]{12}-\d+$/;
const FOLDED_SHARDS = '-code-<hash>';

/**
 * Replaces what changes with each shardkit release (code, CRD schemas, hashes) with placeholders. The user's own
 * objects are unchanged.
 */
function fold(objects: readonly Manifest[]): Manifest[] {
  const folded = objects.map((object) =>
    isOfPlatform(object) ? foldPlatformObject(JSON.parse(JSON.stringify(object))) : object,
  );
  // The number of code ConfigMaps depends on the size of the code, so keep only the first of each process.
  return folded.filter(
    (object, index) => !isShard(object) || folded[index - 1]?.metadata?.name !== object.metadata.name,
  );
}

function isShard({ kind, metadata }: Manifest): boolean {
  return kind === 'ConfigMap' && metadata?.labels?.[INLINE_CODE_LABEL] !== undefined;
}

function foldPlatformObject(object: Manifest): Manifest {
  if (isShard(object)) {
    const name = object.metadata.name?.replace(SHARD_NAME, FOLDED_SHARDS);
    return { ...object, metadata: { ...object.metadata, name }, binaryData: '<code>' };
  }
  const spec = object.spec as { versions?: { name: string }[]; template?: PodTemplateSpec } | undefined;
  if (object.kind === 'CustomResourceDefinition') {
    return {
      ...object,
      spec: { ...spec, versions: spec?.versions?.map(({ name }) => ({ name, schema: '<schema>' })) },
    };
  }
  if (spec?.template) foldPod(spec.template);
  return object;
}

function foldPod({ metadata, spec }: PodTemplateSpec): void {
  const annotations = metadata?.annotations ?? {};
  const built = annotations[BUILT_IMAGE_ANNOTATION];
  if (built) annotations[BUILT_IMAGE_ANNOTATION] = built.replace(/:[^:/]+$/, ':<hash>');
  if (annotations[CONFIG_HASH_ANNOTATION]) annotations[CONFIG_HASH_ANNOTATION] = '<hash>';

  let isInline = false;
  for (const { projected } of spec?.volumes ?? []) {
    const name = projected?.sources?.[0]?.configMap?.name;
    if (!projected || !name || !SHARD_NAME.test(name)) continue;
    projected.sources = [{ configMap: { name: name.replace(SHARD_NAME, FOLDED_SHARDS) } }];
    isInline = true;
  }
  for (const container of spec?.containers ?? []) {
    if (built) container.image = container.image?.replace(built.slice(built.lastIndexOf(':')), ':<hash>');
    if (container.args?.[0]?.startsWith(RELEASE_FLAG)) container.args[0] = `${RELEASE_FLAG}=<hash>`;
    if (isInline && container.command?.[1] === '-e') container.command = ['node', '<loader>'];
  }
}
