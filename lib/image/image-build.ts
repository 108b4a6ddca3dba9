import { type ImageReference, parseReference } from '../support/image-reference';
import type { ImageInputs } from './inputs';
import { blobsOf, type OciContent, type OciImage, type TransferProgress, withProgress } from './oci';
import type { DockerEnvironment } from './registry/credentials';

/** An image to build, and the name to give it. */
export interface ImageBuild {
  /** A repository, with or without a tag. The default tag is the hash of the inputs. */
  readonly name: string;
  readonly inputs: ImageInputs;
  readonly env: DockerEnvironment;
  readonly onProgress?: (progress: TransferProgress) => void;
}

export interface BuiltImage {
  /** `REPOSITORY:TAG`, with the repository spelled as it was given. */
  readonly image: string;
  readonly digest: string;
  /** Such as `linux/arm64/v8`. */
  readonly platforms: readonly string[];
}

export function targetReferenceOf({ name, inputs: recipe }: ImageBuild): ImageReference & { readonly tag: string } {
  const target = parseReference(name, 'repository');
  if (target.digest) throw new Error(`repository "${name}" has a digest, which only the build can tell; leave it out`);
  return { ...target, tag: target.tag ?? recipe.tag };
}

export function builtImageOf({ name, inputs: recipe }: ImageBuild, { root, platforms }: OciImage): BuiltImage {
  return {
    image: parseReference(name).tag ? name : `${name}:${recipe.tag}`,
    digest: root.digest,
    platforms: platforms.map(({ platform }) =>
      [platform.os, platform.architecture, platform.variant].filter(Boolean).join('/'),
    ),
  };
}

export interface BlobTransfer {
  /** Reading this blob reports progress. */
  readonly blob: OciContent;
  finish(state: TransferProgress['state']): void;
}

export function transfersOf(image: OciImage, { onProgress }: ImageBuild): BlobTransfer[] {
  const blobs = blobsOf(image);
  const totalBytes = blobs.reduce((sum, { size }) => sum + size, 0);
  return blobs.map((blob) => ({
    blob: withProgress(blob, (bytes) => onProgress?.({ blob, state: 'copying', bytes, totalBytes })),
    finish: (state) => onProgress?.({ blob, state, bytes: blob.size, totalBytes }),
  }));
}
