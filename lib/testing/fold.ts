import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import { BUILT_IMAGE_ANNOTATION, INLINE_CODE_LABEL } from '../api/platform/controller-code';
import { isOfPlatform } from '../api/schema/crd';
import { CONFIG_HASH_ANNOTATION } from '../constructs/platform/manager';
import type { Manifest } from './resource-types';

const SHARD_NAME = /-code-[0-9a-f]{12}-\d+$/;
const FOLDED_SHARDS = '-code-<hash>';

/** The objects without the bulk that changes with each release of this package. A user's own objects stay whole. */
export function fold(objects: readonly Manifest[]): Manifest[] {
  const folded = objects.map((object) =>
    isOfPlatform(object) ? foldOurs(JSON.parse(JSON.stringify(object))) : object,
  );
  // The number of shards follows the size of the code, so one stands for them all.
  return folded.filter(
    (object, index) => !isShard(object) || folded[index - 1]?.metadata?.name !== object.metadata.name,
  );
}

function isShard({ kind, metadata }: Manifest): boolean {
  return kind === 'ConfigMap' && metadata?.labels?.[INLINE_CODE_LABEL] !== undefined;
}

function foldOurs(object: Manifest): Manifest {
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
    if (built && container.image === built) container.image = annotations[BUILT_IMAGE_ANNOTATION];
    if (isInline && container.command?.[1] === '-e') container.command = ['node', '<loader>'];
  }
}
