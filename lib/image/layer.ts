import { gzipSync } from 'fflate';
import { createHash } from 'node:crypto';
import { readBundles } from './bundles';
import { tar } from './tar';

const CODE_FOLDER = 'opt/shardkit';

export function sha256(data: Buffer | string): string {
  return createHash('sha256').update(data).digest('hex');
}

/** Gzips with a pinned pure-JavaScript library, since Node's zlib gives different bytes on different CPUs and releases. */
export function compress(data: Buffer, level: 1 | 9 = 9): Buffer {
  const packed = gzipSync(data, { level, mtime: 0 });
  return Buffer.from(packed.buffer, packed.byteOffset, packed.byteLength);
}

/** The layer that is added to the base image, uncompressed. */
export function codeLayer(): Buffer {
  return tar([...readBundles()].map(([name, data]) => ({ path: `${CODE_FOLDER}/${name}`, data })));
}

/** The command that starts a process in an image that has the code layer. */
export function commandOf(process: string): string[] {
  return ['node', `/${CODE_FOLDER}/${process}.js`];
}
