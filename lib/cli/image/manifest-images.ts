import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, visit } from 'yaml';
import { BUILT_IMAGE_ANNOTATION, IMAGE_BASE_ANNOTATION } from '../../api/platform/controller-code';
import { decodeText } from '../../support/saved-text';

/** An image that a manifest names through `ControllerImage.build()`, and that therefore has to be built. */
export interface ManifestImage {
  /** `REPOSITORY:TAG`. */
  readonly image: string;
  readonly base: string;
  readonly file: string;
}

function imagesInFile(file: string): ManifestImage[] {
  const text = decodeText(readFileSync(file));
  if (!text.includes(BUILT_IMAGE_ANNOTATION)) return [];
  const images: ManifestImage[] = [];
  for (const document of parseAllDocuments(text)) {
    const [error] = document.errors;
    if (error) throw new Error(`${file}: ${error.message.split(':\n')[0]}; synthesise it again`);
    visit(document, {
      Map(_, map) {
        const [image, base] = [map.get(BUILT_IMAGE_ANNOTATION), map.get(IMAGE_BASE_ANNOTATION)];
        if (typeof image === 'string' && typeof base === 'string') images.push({ image, base, file });
      },
    });
  }
  return images;
}

/** The built images that a manifest file, or the manifests under a folder, refer to, without duplicates. */
export function manifestImages(path: string): ManifestImage[] {
  const files = statSync(path).isDirectory()
    ? readdirSync(path, { recursive: true, encoding: 'utf8' })
        .map((name) => join(path, name))
        .filter((file) => /\.(ya?ml|json)$/i.test(file) && statSync(file).isFile())
    : [path];
  const all = files.sort().flatMap(imagesInFile);
  return [...new Map(all.map((each) => [each.image, each])).values()];
}
