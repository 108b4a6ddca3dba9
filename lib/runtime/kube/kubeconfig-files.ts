import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { decodeText } from '../../support/saved-text';
import { messageOf } from '../log';

/** A named cluster, user or context, and the file that it came from. */
export interface Found<T> {
  readonly value: T;
  readonly file: string;
}

export interface MergedKubeconfig {
  /** The files that exist. */
  readonly files: string[];
  currentContext?: string;
  readonly cluster: Map<string, Found<unknown>>;
  readonly user: Map<string, Found<unknown>>;
  readonly context: Map<string, Found<unknown>>;
}

/** Merges files as kubectl does: those that are missing are skipped, and the first to name a thing defines it. */
export async function mergeKubeconfigs(paths: readonly string[], text?: string): Promise<MergedKubeconfig> {
  const merged: MergedKubeconfig = { files: [], cluster: new Map(), user: new Map(), context: new Map() };
  for (const file of paths) {
    const config = await parseFile(file, text);
    if (!config) continue;
    merged.files.push(file);
    merged.currentContext ||= String(config['current-context'] ?? '');
    for (const section of ['cluster', 'user', 'context'] as const) {
      const entries = config[`${section}s`] ?? [];
      if (!Array.isArray(entries)) throw new Error(`${file}: ${section}s must be a list`);
      for (const entry of entries as (Record<string, unknown> | null)[]) {
        const name = String(entry?.name ?? '');
        if (!merged[section].has(name)) merged[section].set(name, { value: entry?.[section] ?? {}, file });
      }
    }
  }
  return merged;
}

/** A path in a kubeconfig is relative to the file that holds it. */
export function besideFile(file: string, path: string): string {
  return resolve(dirname(file), path);
}

async function parseFile(file: string, text?: string): Promise<Record<string, unknown> | undefined> {
  let config: unknown;
  try {
    config = parse(text ?? decodeText(await readFile(file)));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    // Only the first line: the rest quotes the file, which holds keys.
    const [reason = ''] = messageOf(cause).split('\n');
    throw new Error(`${file}: cannot read this kubeconfig: ${reason.replace(/:$/, '')}`, { cause });
  }
  if (typeof config !== 'object' || Array.isArray(config)) {
    throw new Error(`${file}: is not a kubeconfig; it should hold clusters, users and contexts`);
  }
  return (config ?? {}) as Record<string, unknown>;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Loaded only now, since a process in a pod has no use for it.
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    const yaml = require('yaml') as typeof import('yaml');
    return yaml.parse(text, { merge: true, logLevel: 'error' });
  }
}
