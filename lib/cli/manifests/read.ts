import { createReadStream, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { decodeText } from '../../support/saved-text';
import { UsageError } from '../frame/failure';
import { inMib, LIMITS } from './limits';
import { formatProblem, isError, type Manifest } from './manifest';
import { parseManifests, type Reading } from './parse';

export interface FilesReading extends Reading {
  readonly files: string[];
}

/** Reads files, folders and `-`, in the order given, and a folder's files by name. Throws only if one cannot be opened. */
export async function readFiles(paths: readonly string[], stdin: Readable): Promise<FilesReading> {
  if (paths.filter((path) => path === '-').length > 1) throw new UsageError('"-" can be read only once');
  const readings: Reading[] = [];
  const files: string[] = [];
  const seen = new Set<string>();
  for (const path of paths) {
    for (const found of path === '-' ? [path] : filesAt(path, seen)) {
      const file = found === '-' ? '<stdin>' : found;
      const text = decodeText(await bytesOf(found === '-' ? stdin : createReadStream(found), file));
      files.push(file);
      readings.push(parseManifests(text, file, found !== path));
    }
  }
  return {
    files,
    manifests: readings.flatMap(({ manifests }) => manifests),
    problems: readings.flatMap(({ problems }) => problems),
  };
}

/** As `readFiles`, for a command that must not go on without a document: throws the first error in the text. */
export async function readManifests(paths: readonly string[], stdin: Readable): Promise<Manifest[]> {
  const { manifests, problems } = await readFiles(paths, stdin);
  const [first, ...others] = problems.filter(isError);
  if (!first) return manifests;
  throw new Error(formatProblem(first) + (others.length > 0 ? ` (shardkit validate lists ${others.length} more)` : ''));
}

function filesAt(path: string, seen: Set<string>): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`${path}: no such file or folder`);
  // A pipe, such as the shell makes for <(…), has no real path.
  if (!stats.isFile() && !stats.isDirectory()) return [path];
  const real = realpathSync(path);
  if (seen.has(real)) return [];
  seen.add(real);
  if (stats.isFile()) return [path];
  return readdirSync(path)
    .filter((name) => !name.startsWith('.') && name !== 'node_modules')
    .sort()
    .map((name) => join(path, name))
    .filter((entry) => /\.(ya?ml|json)$/i.test(entry) || statSync(entry, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((entry) => filesAt(entry, seen));
}

async function bytesOf(stream: Readable, file: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(Buffer.from(chunk as Buffer | string));
    size += chunks.at(-1)!.length;
    if (size > LIMITS.fileBytes)
      throw new Error(`${file}: is larger than ${inMib(LIMITS.fileBytes)}, the limit; split it`);
  }
  return Buffer.concat(chunks);
}
