import { createReadStream, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { decodeText } from '../../support/saved-text';
import { UsageError } from '../common/failure';
import { inMib, LIMITS } from './limits';
import { formatProblem, isError, type Manifest } from './manifest';
import { parseManifests, type ParseResult } from './parse';

export interface ReadResult extends ParseResult {
  readonly files: string[];
}

/** Reads files, folders and `-`, in the order given, and a folder's files by name. Throws only if one cannot be opened. */
export async function readFiles(paths: readonly string[], stdin: Readable): Promise<ReadResult> {
  if (paths.filter((path) => path === '-').length > 1) throw new UsageError('"-" can be read only once');
  const results: ParseResult[] = [];
  const files: string[] = [];
  const seen = new Set<string>();
  for (const path of paths) {
    for (const found of path === '-' ? [path] : filesAt(path, seen)) {
      const file = found === '-' ? '<stdin>' : found;
      const text = decodeText(await bytesOf(found === '-' ? stdin : createReadStream(found), file));
      files.push(file);
      results.push(parseManifests(text, file, found !== path));
    }
  }
  return {
    files,
    manifests: results.flatMap(({ manifests }) => manifests),
    problems: results.flatMap(({ problems }) => problems),
  };
}

/** Like `readFiles`, but throws the first syntax error. For commands that must not continue with a document missing. */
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
    const bytes = Buffer.from(chunk as Buffer | string);
    chunks.push(bytes);
    size += bytes.length;
    if (size > LIMITS.fileBytes)
      throw new Error(`${file}: is larger than ${inMib(LIMITS.fileBytes)}, the limit; split it`);
  }
  return Buffer.concat(chunks);
}
