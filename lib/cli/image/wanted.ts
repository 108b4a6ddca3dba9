import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, visit } from 'yaml';
import { BUILT_IMAGE_ANNOTATION, IMAGE_BASE_ANNOTATION } from '../../api/platform/controller-code';
import { decodeText } from '../../support/saved-text';

/** An image that `ControllerImage.build()` promised in a manifest. */
export interface WantedImage {
  /** With its tag. */
  readonly image: string;
  readonly base: string;
  readonly file: string;
}

function wantedIn(file: string): WantedImage[] {
  const text = decodeText(readFileSync(file));
  if (!text.includes(BUILT_IMAGE_ANNOTATION)) return [];
  const wanted: WantedImage[] = [];
  for (const document of parseAllDocuments(text)) {
    const [error] = document.errors;
    if (error) throw new Error(`${file}: ${error.message.split(':\n')[0]}; synthesise it again`);
    visit(document, {
      Map(_, map) {
        const [image, base] = [map.get(BUILT_IMAGE_ANNOTATION), map.get(IMAGE_BASE_ANNOTATION)];
        if (typeof image === 'string' && typeof base === 'string') wanted.push({ image, base, file });
      },
    });
  }
  return wanted;
}

/** The built images that a file, or the manifests anywhere under a folder, name. Each comes once. */
export function wantedImages(path: string): WantedImage[] {
  const files = statSync(path).isDirectory()
    ? readdirSync(path, { recursive: true, encoding: 'utf8' })
        .map((name) => join(path, name))
        .filter((file) => /\.(ya?ml|json)$/i.test(file) && statSync(file).isFile())
    : [path];
  const all = files.sort().flatMap(wantedIn);
  return [...new Map(all.map((wanted) => [wanted.image, wanted])).values()];
}
