import type { ImageReference } from '../support/image-reference';
import { sha256 } from './layer';

export const MediaType = {
  index: 'application/vnd.oci.image.index.v1+json',
  manifest: 'application/vnd.oci.image.manifest.v1+json',
  config: 'application/vnd.oci.image.config.v1+json',
  layer: 'application/vnd.oci.image.layer.v1.tar+gzip',
  dockerIndex: 'application/vnd.docker.distribution.manifest.list.v2+json',
  dockerManifest: 'application/vnd.docker.distribution.manifest.v2+json',
  dockerLayer: 'application/vnd.docker.image.rootfs.diff.tar.gzip',
} as const;

export interface OciDescriptor {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
}

export interface OciPlatform {
  readonly os: string;
  readonly architecture: string;
  readonly variant?: string | undefined;
}

/** A manifest, configuration or layer. A base image's layer is downloaded only when `read` is called. */
export interface OciContent extends OciDescriptor {
  /** The repository that already holds it, if any. */
  readonly origin?: ImageReference;
  read(): Iterable<Buffer> | AsyncIterable<Buffer>;
}

export interface PlatformImage {
  readonly platform: OciPlatform;
  readonly manifest: OciContent;
  readonly config: OciContent;
  readonly layers: readonly OciContent[];
}

export interface OciImage {
  /** What the tag points to: an index, or the manifest of the only platform. */
  readonly root: OciContent;
  readonly platforms: readonly PlatformImage[];
}

/** A progress report on pushing or saving an image's layers and configurations. */
export interface TransferProgress {
  readonly blob: OciDescriptor;
  readonly state: 'copying' | 'copied' | 'present' | 'mounted';
  /** How much of this blob has been transferred. */
  readonly bytes: number;
  /** The size of all the image's blobs together. */
  readonly totalBytes: number;
}

const CHUNK_BYTES = 1 << 20;

export function digestOf(data: Buffer): string {
  return `sha256:${sha256(data)}`;
}

export function contentOf(mediaType: string, data: Buffer): OciContent {
  return {
    mediaType,
    digest: digestOf(data),
    size: data.length,
    *read() {
      for (let at = 0; at < data.length; at += CHUNK_BYTES) yield data.subarray(at, at + CHUNK_BYTES);
    },
  };
}

export function descriptorOf({ mediaType, digest, size }: OciDescriptor): OciDescriptor {
  return { mediaType, digest, size };
}

/** The image's layers and configurations, without duplicates. */
export function blobsOf({ platforms }: OciImage): OciContent[] {
  const all = platforms.flatMap(({ config, layers }) => [...layers, config]);
  return [...new Map(all.map((blob) => [blob.digest, blob])).values()];
}

/** Wraps `content` so that reading it calls `onRead` with the number of bytes read so far. */
export function withProgress(content: OciContent, onRead: (bytes: number) => void): OciContent {
  return {
    ...content,
    async *read() {
      let bytes = 0;
      for await (const chunk of content.read()) {
        yield chunk;
        bytes += chunk.length;
        onRead(bytes);
      }
    },
  };
}

/** This machine's CPU architecture, as OCI names it. */
export function hostArchitecture(): string {
  const names: Record<string, string> = { x64: 'amd64', ia32: '386', ppc64: 'ppc64le' };
  return names[process.arch] ?? process.arch;
}
