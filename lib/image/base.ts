import * as z from 'zod';
import { type Content, MediaType, type Platform } from './oci';
import { DIGEST, formatReference, type Reference } from '../support/image-reference';
import type { Repository } from './registry/repository';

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

/** What we build on, for one platform. */
export interface BaseImage {
  readonly platform: Platform;
  readonly config: ImageConfig;
  readonly layers: readonly Content[];
}

/** The Linux images behind a base's name. Windows images and build attestations are left out. */
export async function fetchBase(repository: Repository, base: Reference): Promise<BaseImage[]> {
  const name = formatReference(base);
  const parse = <T>(schema: z.ZodType<T>, data: Buffer): T => {
    try {
      return schema.parse(JSON.parse(data.toString()));
    } catch (cause) {
      throw new Error(`base ${name} is not an OCI or Docker v2 image; name a container image that has Node`, { cause });
    }
  };
  const imageOf = async (data: Buffer, listed?: Platform): Promise<BaseImage> => {
    const parts = parse(manifest, data);
    const settings = parse(config, await repository.smallBlob(parts.config));
    const layers = parts.layers.map((layer) => ({
      ...layer,
      // The bytes are the same under both names, and an OCI manifest should use the OCI one.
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
