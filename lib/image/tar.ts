import { posix } from 'node:path';
import { Header, PackSync, ReadEntry } from 'tar';

export interface TarFile {
  /** Relative, with forward slashes. */
  readonly path: string;
  readonly data: Buffer;
  readonly executable?: boolean;
}

/** A file that is too large to hold in memory, or a folder if `path` ends with a slash. */
export interface StreamedTarEntry {
  readonly path: string;
  readonly size: number;
  read(): Iterable<Buffer> | AsyncIterable<Buffer>;
}

/** Every entry is owned by root and dated 1970, so that the archive is the same on every machine. */
function addEntry(pack: PackSync, path: string, size: number, executable = false): ReadEntry {
  const type = path.endsWith('/') ? 'Directory' : 'File';
  const mode = executable || type === 'Directory' ? 0o755 : 0o644;
  const entry = new ReadEntry(new Header({ path, type, size, mode, uid: 0, gid: 0, mtime: new Date(0) }));
  pack.add(entry);
  return entry;
}

function takeOutput(pack: PackSync): Buffer {
  return pack.read() ?? Buffer.alloc(0);
}

/** An archive of the files and their folders. Its bytes do not depend on the order of `files`. */
export function tar(files: readonly TarFile[]): Buffer {
  const entries = new Map(files.map((file) => [file.path, file]));
  for (const { path } of files) {
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
      entries.set(`${folder}/`, { path: `${folder}/`, data: Buffer.alloc(0) });
    }
  }
  const pack = new PackSync({});
  for (const { path, data, executable } of [...entries.values()].sort((a, b) => (a.path < b.path ? -1 : 1))) {
    addEntry(pack, path, data.length, executable).end(data);
  }
  return takeOutput(pack.end());
}

/** An archive of the entries in the order given, chunk by chunk. */
export async function* streamTar(entries: Iterable<StreamedTarEntry>): AsyncGenerator<Buffer> {
  const pack = new PackSync({});
  for (const source of entries) {
    const entry = addEntry(pack, source.path, source.size);
    for await (const chunk of source.read()) {
      entry.write(chunk);
      yield takeOutput(pack);
    }
    entry.end();
  }
  yield takeOutput(pack.end());
}
