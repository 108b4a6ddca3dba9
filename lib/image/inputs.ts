import { DEFAULT_BASE, formatReference, type ImageReference, parseReference } from '../support/image-reference';
import { hostLayer } from './host-runtime';
import { codeLayer, sha256 } from './layer';

/** The value of `base` that means this machine's own Node runtime. */
export const HOST_BASE = 'host';

/** Everything that an image is built from. Collecting it needs no network. */
export interface ImageInputs {
  /** An image in a registry, or this machine's runtime as an uncompressed layer. */
  readonly base: { readonly image: ImageReference } | { readonly runtime: Buffer };
  /** The code layer, uncompressed. */
  readonly code: Buffer;
  /** Changes when the code, the base's name or the packed runtime does. */
  readonly tag: string;
}

export function imageInputsFor(baseName: string = DEFAULT_BASE, code: Buffer = codeLayer()): ImageInputs {
  const base = baseName === HOST_BASE ? { runtime: hostLayer() } : { image: parseReference(baseName, 'base') };
  const identity = base.image ? formatReference(base.image) : `${HOST_BASE} ${sha256(base.runtime)}`;
  return { base, code, tag: sha256(`${identity}\n${sha256(code)}`).slice(0, 20) };
}
