import { createWriteStream, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { formatReference } from '../support/image-reference';
import { assemble } from './assemble';
import { type BuiltImage, builtImageOf, type ImageBuild, targetReferenceOf, transfersOf } from './image-build';
import { descriptorOf, hostArchitecture, MediaType, type OciContent, type OciDescriptor, type OciImage } from './oci';
import { type StreamedTarEntry, streamTar } from './tar';

function pathOf({ digest }: OciDescriptor): string {
  return `blobs/${digest.replace(':', '/')}`;
}

/** The two index files of an OCI layout, and the single-platform manifest.json that `docker load` and `crane push` read. */
function indexFiles({ root, platforms }: OciImage, job: ImageBuild): Record<string, unknown> {
  const target = targetReferenceOf(job);
  const name = formatReference(target);
  const annotations = { 'io.containerd.image.name': name, 'org.opencontainers.image.ref.name': target.tag };
  const native = platforms.filter(({ platform }) => platform.architecture === hostArchitecture());
  return {
    'oci-layout': { imageLayoutVersion: '1.0.0' },
    'index.json': { schemaVersion: 2, mediaType: MediaType.index, manifests: [{ ...descriptorOf(root), annotations }] },
    'manifest.json': [...native, ...platforms]
      .slice(0, 1)
      .map(({ config, layers }) => ({ Config: pathOf(config), RepoTags: [name], Layers: layers.map(pathOf) })),
  };
}

function entryOf(content: OciContent): StreamedTarEntry {
  return { path: pathOf(content), size: content.size, read: () => content.read() };
}

function* archiveEntries(image: OciImage, job: ImageBuild): Generator<StreamedTarEntry> {
  for (const [path, body] of Object.entries(indexFiles(image, job))) {
    const data = Buffer.from(JSON.stringify(body));
    yield { path, size: data.length, read: () => [data] };
  }
  for (const path of ['blobs/', 'blobs/sha256/']) yield { path, size: 0, read: () => [] };
  for (const manifest of new Set([image.root, ...image.platforms.map((each) => each.manifest)]))
    yield entryOf(manifest);
  for (const { blob, finish } of transfersOf(image, job)) {
    yield entryOf(blob);
    finish('copied');
  }
}

/** Builds the image and writes it to `file`, which is replaced only once the archive is complete. */
export async function saveImage(file: string, job: ImageBuild): Promise<BuiltImage> {
  targetReferenceOf(job);
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new Error(`${file} is not a regular file; name the archive to write, such as shardkit.tar`);
  }
  const image = await assemble(job.inputs, job.env);
  const partialFile = `${file}.${process.pid}.partial`;
  try {
    await pipeline(streamTar(archiveEntries(image, job)), createWriteStream(partialFile));
    await rename(partialFile, file);
  } catch (cause) {
    await rm(partialFile, { force: true });
    const { syscall, message } = cause as NodeJS.ErrnoException;
    throw syscall ? new Error(`cannot write ${file}: ${message.replace(/, \w+ '.*/, '')}`, { cause }) : cause;
  }
  return builtImageOf(job, image);
}
