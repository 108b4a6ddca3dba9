import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { tar, type TarFile } from './tar';

/** The environment variables with which a container finds the packed Node binary and its libraries. */
export const HOST_ENV = ['PATH=/usr/local/bin', 'LD_LIBRARY_PATH=/usr/local/lib'];

/** Before 2.34, glibc loads these libraries on the first DNS lookup, so a new process does not list them. */
const RESOLVER_LIBRARIES = ['libnss_dns.so.2', 'libnss_files.so.2', 'libresolv.so.2'];

/** The libraries that Node loads. A new process is asked, since this one's native addons would change the image tag. */
function sharedLibraries(): string[] {
  const script = 'process.report.getReport().sharedObjects.join("\\n")';
  const loaded = execFileSync(process.execPath, ['-p', script], { env: {}, encoding: 'utf8' })
    .split('\n')
    .filter((path) => path.startsWith('/'));
  const libc = loaded.find((path) => basename(path) === 'libc.so.6');
  const resolver = libc
    ? RESOLVER_LIBRARIES.map((name) => join(dirname(libc), name)).filter((path) => existsSync(path))
    : [];
  return [...loaded, ...resolver];
}

/** Some Linux distributions keep parts of Node's standard library in separate files, whose paths are in the binary. */
function externalBuiltins(binaries: readonly Buffer[]): string[] {
  const prefix = '/usr/share/nodejs/';
  const paths: string[] = [];
  for (const binary of binaries) {
    for (let at = binary.indexOf(prefix); at >= 0; at = binary.indexOf(prefix, at + 1)) {
      const path = /^[\w/.@-]+\.js(?=\0)/.exec(binary.toString('latin1', at, at + 200))?.[0];
      if (path && existsSync(path)) paths.push(path);
    }
  }
  return paths;
}

/** This machine's Node and the libraries it needs, as an uncompressed layer. */
export function hostLayer(): Buffer {
  if (process.platform !== 'linux') {
    throw new Error(
      `base "host" packs this machine's Node, which is built for ${process.platform} and cannot run in a pod; ` +
        'run this on Linux, or name a base image',
    );
  }
  const binaries: TarFile[] = [
    { path: 'usr/local/bin/node', data: readFileSync(process.execPath), executable: true },
    ...sharedLibraries().map((path) => ({
      // The binary names its dynamic loader by absolute path.
      path: /^ld(64)?[-.]/.test(basename(path)) ? path.slice(1) : `usr/local/lib/${basename(path)}`,
      data: readFileSync(path),
      executable: true,
    })),
  ];
  const builtins = externalBuiltins(binaries.map(({ data }) => data));
  return tar([...binaries, ...builtins.map((path) => ({ path: path.slice(1), data: readFileSync(path) }))]);
}
