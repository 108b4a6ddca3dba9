import { assemble } from './assemble';
import { type BuiltImage, builtImageOf, type ImageBuild, targetReferenceOf, transfersOf } from './image-build';
import { withProgress } from './oci';
import { RegistryRepository } from './registry/repository';

const PARALLEL_UPLOADS = 4;

/** Builds the image and publishes it. The tag is written last, so an interrupted push never leaves half an image. */
export async function pushImage(job: ImageBuild): Promise<BuiltImage> {
  const target = targetReferenceOf(job);
  const { base } = job.inputs;
  const image = await assemble(job.inputs, job.env);
  const mountFrom = 'image' in base && base.image.registry === target.registry ? base.image.path : undefined;
  const repository = new RegistryRepository(target, job.env, { push: true, mountFrom });

  const waiting = transfersOf(image, job);
  const failed = new AbortController();
  const upload = async (): Promise<void> => {
    for (let next = waiting.shift(); next && !failed.signal.aborted; next = waiting.shift()) {
      // Stop the other uploads when one fails. Otherwise the process would keep running until their layers were sent.
      const blob = withProgress(next.blob, () => failed.signal.throwIfAborted());
      next.finish(await repository.ensureBlob(blob, blob.origin && mountFrom));
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_UPLOADS }, upload)).finally(() => failed.abort());

  for (const { manifest } of image.platforms) {
    if (manifest !== image.root) await repository.ensureManifest(manifest.digest, manifest);
  }
  await repository.ensureManifest(target.tag, image.root);
  return builtImageOf(job, image);
}
