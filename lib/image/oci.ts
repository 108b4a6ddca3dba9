import { sha256 } from './layer';
import type { Reference } from '../support/image-reference';

export const MediaType = {
  index: 'application/vnd.oci.image.index.v1+json',
  manifest: 'application/vnd.oci.image.manifest.v1+json',
  config: 'application/vnd.oci.image.config.v1+json',
  layer: 'application/vnd.oci.image.layer.v1.tar+gzip',
  dockerIndex: 'application/vnd.docker.distribution.manifest.list.v2+json',
  dockerManifest: 'application/vnd.docker.distribution.manifest.v2+json',
  dockerLayer: 'application/vnd.docker.image.rootfs.diff.tar.gzip',
} as const;

export interface Descriptor {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
}

export interface Platform {
  readonly os: string;
  readonly architecture: string;
  readonly variant?: string | undefined;
}

/** Bytes that an image refers to. A base's layers stay in their registry until somebody reads them. */
export interface Content extends Descriptor {
  /** The repository that already holds it, if any. */
  readonly origin?: Reference;
  read(): Iterable<Buffer> | AsyncIterable<Buffer>;
}

export interface PlatformImage {
  readonly platform: Platform;
  readonly manifest: Content;
  readonly config: Content;
  readonly layers: readonly Content[];
}

export interface Image {
  /** What the tag points to: an index, or the manifest of the only platform. */
  readonly root: Content;
  readonly platforms: readonly PlatformImage[];
}

/** One step in sending or saving an image's layers and configurations. */
export interface Progress {
  readonly blob: Descriptor;
  readonly state: 'copying' | 'copied' | 'present' | 'mounted';
  /** How much of the blob is there now. */
  readonly bytes: number;
  /** Of all the image's blobs together. */
  readonly totalBytes: number;
}

const PIECE_BYTES = 1 << 20;

export function digestOf(data: Buffer): string {
  return `sha256:${sha256(data)}`;
}

export function contentOf(mediaType: string, data: Buffer): Content {
  return {
    mediaType,
    digest: digestOf(data),
    size: data.length,
    *read() {
      for (let at = 0; at < data.length; at += PIECE_BYTES) yield data.subarray(at, at + PIECE_BYTES);
    },
  };
}

export function descriptorOf({ mediaType, digest, size }: Descriptor): Descriptor {
  return { mediaType, digest, size };
}

/** Layers and configurations, each once. */
export function blobsOf({ platforms }: Image): Content[] {
  const all = platforms.flatMap(({ config, layers }) => [...layers, config]);
  return [...new Map(all.map((blob) => [blob.digest, blob])).values()];
}

/** The same content, which tells `onRead` how far it has been read. */
export function watched(content: Content, onRead: (bytes: number) => void): Content {
  return {
    ...content,
    async *read() {
      let bytes = 0;
      for await (const piece of content.read()) {
        yield piece;
        onRead((bytes += piece.length));
      }
    },
  };
}

/** This machine's processor, by the name that images use. */
export function hostArchitecture(): string {
  const names: Record<string, string> = { x64: 'amd64', ia32: '386', ppc64: 'ppc64le' };
  return names[process.arch] ?? process.arch;
}
