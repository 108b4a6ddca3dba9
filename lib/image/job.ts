import { blobsOf, type Content, type Image, type Progress, watched } from './oci';
import type { Recipe } from './recipe';
import { parseReference, type Reference } from '../support/image-reference';
import type { Environment } from './registry/credentials';

/** An image to build, and the name to give it. */
export interface ImageJob {
  /** A repository. The tag is the recipe's, unless this names one. */
  readonly name: string;
  readonly recipe: Recipe;
  readonly env: Environment;
  readonly onProgress?: (progress: Progress) => void;
}

export interface BuiltImage {
  /** `REPOSITORY:TAG`, with the repository spelled as it was given. */
  readonly image: string;
  readonly digest: string;
  /** Such as `linux/arm64/v8`. */
  readonly platforms: readonly string[];
}

export function targetOf({ name, recipe }: ImageJob): Reference & { readonly tag: string } {
  const target = parseReference(name, 'repository');
  if (target.digest) throw new Error(`repository "${name}" has a digest, which only the build can tell; leave it out`);
  return { ...target, tag: target.tag ?? recipe.tag };
}

export function resultOf({ name, recipe }: ImageJob, { root, platforms }: Image): BuiltImage {
  return {
    image: parseReference(name).tag ? name : `${name}:${recipe.tag}`,
    digest: root.digest,
    platforms: platforms.map(({ platform }) =>
      [platform.os, platform.architecture, platform.variant].filter(Boolean).join('/'),
    ),
  };
}

export interface Transfer {
  /** Reports progress as it is read. */
  readonly blob: Content;
  finish(state: Progress['state']): void;
}

export function transfersOf(image: Image, { onProgress }: ImageJob): Transfer[] {
  const blobs = blobsOf(image);
  const totalBytes = blobs.reduce((sum, { size }) => sum + size, 0);
  return blobs.map((blob) => ({
    blob: watched(blob, (bytes) => onProgress?.({ blob, state: 'copying', bytes, totalBytes })),
    finish: (state) => onProgress?.({ blob, state, bytes: blob.size, totalBytes }),
  }));
}
