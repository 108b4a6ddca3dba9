import { type BaseImage, fetchBase } from './base';
import { HOST_ENV } from './host-runtime';
import type { ImageInputs } from './inputs';
import { compress } from './layer';
import type { OciImage, PlatformImage } from './oci';
import { contentOf, descriptorOf, digestOf, hostArchitecture, MediaType, type OciContent } from './oci';
import type { DockerEnvironment } from './registry/credentials';
import { RegistryRepository } from './registry/repository';

function jsonContent(mediaType: string, body: object): OciContent {
  return contentOf(mediaType, Buffer.from(JSON.stringify(body)));
}

function hostBase(runtime: Buffer): BaseImage {
  const platform = { os: 'linux', architecture: hostArchitecture() };
  const config = {
    ...platform,
    config: { Env: HOST_ENV, Cmd: ['node'] },
    rootfs: { type: 'layers', diff_ids: [digestOf(runtime)] },
  };
  // The runtime is about 100 MB and the compressor is pure JavaScript, so use the fastest level.
  return { platform, config, layers: [contentOf(MediaType.layer, compress(runtime, 1))] };
}

function withLayer(base: BaseImage, layer: OciContent, diffId: string): PlatformImage {
  const { rootfs, history } = base.config;
  const config = jsonContent(MediaType.config, {
    ...base.config,
    rootfs: { ...rootfs, diff_ids: [...rootfs.diff_ids, diffId] },
    // The OCI spec requires `history` to have an entry for every layer, or to be absent.
    history: history?.length ? [...history, { created: '1970-01-01T00:00:00Z', created_by: 'shardkit' }] : undefined,
  });
  const layers = [...base.layers, layer];
  const manifest = jsonContent(MediaType.manifest, {
    schemaVersion: 2,
    mediaType: MediaType.manifest,
    config: descriptorOf(config),
    layers: layers.map(descriptorOf),
  });
  return { platform: base.platform, manifest, config, layers };
}

/** Adds the code layer to each platform of the base image. It downloads the base's manifests, but not its layers. */
export async function assemble({ base, code }: ImageInputs, env: DockerEnvironment): Promise<OciImage> {
  const bases =
    'runtime' in base ? [hostBase(base.runtime)] : await fetchBase(new RegistryRepository(base.image, env), base.image);
  const layer = contentOf(MediaType.layer, compress(code));
  const platforms = bases.map((image) => withLayer(image, layer, digestOf(code)));
  const [first, second] = platforms;
  if (first && !second) return { root: first.manifest, platforms };
  const manifests = platforms.map(({ manifest, platform }) => ({ ...descriptorOf(manifest), platform }));
  return { root: jsonContent(MediaType.index, { schemaVersion: 2, mediaType: MediaType.index, manifests }), platforms };
}
