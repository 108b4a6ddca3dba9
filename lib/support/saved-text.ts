// This package is ESM-only, which users' jest cannot load, so scripts/compile.mjs bundles it into this module.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Decodes a text file as UTF-8, or as UTF-16 if its byte order mark says so, and turns all line endings into `\n`. */
export function decodeText(bytes: Buffer): string {
  return legacyHookDecode(bytes).replace(/\r\n?/g, '\n');
}
