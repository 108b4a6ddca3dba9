import * as z from 'zod';
import { DIGEST, formatReference, type ImageReference } from '../support/image-reference';
import { MediaType, type OciContent, type OciPlatform } from './oci';
import type { RegistryRepository } from './registry/repository';

const descriptor = z.object({ mediaType: z.string(), digest: z.string().regex(DIGEST), size: z.int().nonnegative() });
const platform = z.object({ os: z.string(), architecture: z.string(), variant: z.string().optional() });
const index = z.object({ manifests: z.array(descriptor.extend({ platform: platform.optional() })) });
const manifest = z.object({ config: descriptor, layers: z.array(descriptor) });
const config = z.looseObject({
  ...platform.shape,
  rootfs: z.object({ type: z.string(), diff_ids: z.array(z.string()) }),
  history: z.array(z.unknown()).nullish(),
});

export type ImageConfig = z.infer<typeof config>;

/** One platform of the base image. */
export interface BaseImage {
  readonly platform: OciPlatform;
  readonly config: ImageConfig;
  readonly layers: readonly OciContent[];
}

/** Fetches the base's Linux images. Windows images and build attestations are skipped. */
export async function fetchBase(repository: RegistryRepository, base: ImageReference): Promise<BaseImage[]> {
  const name = formatReference(base);
  const parse = <T>(schema: z.ZodType<T>, data: Buffer): T => {
    try {
      return schema.parse(JSON.parse(data.toString()));
    } catch (cause) {
      throw new Error(`base ${name} is not an OCI or Docker v2 image; name a container image that has Node`, { cause });
    }
  };
  const imageOf = async (data: Buffer, listed?: OciPlatform): Promise<BaseImage> => {
    const parts = parse(manifest, data);
    const settings = parse(config, await repository.smallBlob(parts.config));
    const layers = parts.layers.map((layer) => ({
      ...layer,
      // Docker and OCI layers have the same format, and an OCI manifest should use the OCI media type.
      mediaType: layer.mediaType === MediaType.dockerLayer ? MediaType.layer : layer.mediaType,
      origin: base,
      read: () => repository.blob(layer),
    }));
    return { platform: listed ?? platform.parse(settings), config: settings, layers };
  };

  const top = await repository.manifest(base.digest ?? base.tag ?? 'latest');
  const { manifests } = parse(index.partial(), top);
  const pending = manifests
    ?.filter((entry) => (entry.platform?.os ?? 'linux') === 'linux')
    .map(async (entry) => imageOf(await repository.manifest(entry.digest), entry.platform));
  const images = (await Promise.all(pending ?? [imageOf(top)])).filter((image) => image.platform.os === 'linux');
  if (images.length === 0) throw new Error(`base ${name} has no image for Linux; name one that does`);
  return images;
}
