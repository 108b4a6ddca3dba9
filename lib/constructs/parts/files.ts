import { ApiObject } from 'cdk8s';
import type { GameServerSetSpec } from '../../api/game-server-set';
import { serverNameOf } from '../../api/kubernetes/names';
import {
  type FileDigests,
  FILES_DIGEST_ANNOTATION,
  FILES_SUFFIX,
  FILES_VOLUME as VOLUME,
} from '../../api/stateful-set/files';
import { digestOf } from '../../support/equality';
import { type IdList, IdSet } from '../../support/id-set';
import { isJsonObject } from '../../support/json';
import { NEEDS_SHARDKIT, type Part, type PartContext } from '../workload/part';
import { formatValue, PropError, rejectUnknownProps } from '../workload/prop-error';

/** The text of a file: one for all servers, or one for each id, as a list or as `{ 0: '…', 5: '…' }`. */
export type FileContents = string | readonly string[] | Readonly<Record<number, string>>;

/** A file's text, and whether an edit restarts servers. */
export interface FileSettings {
  /** One text for all servers, or one for each id. */
  readonly text: FileContents;
  /**
   * Whether an edit recreates the servers whose text it changes. If not, a server gets the new text with its next pod.
   *
   * @default - true, but false with `defaults: false` and when `target` is `OpenKruiseGame`
   */
  readonly rollOut?: boolean;
}

export interface FileOptions {
  /**
   * Read-only text files for the main container, by absolute path. An edit is rolled out like any change, to the servers
   * whose text it changes. They live in a ConfigMap, so keep secrets out, and below 1 MiB in all.
   *
   * @default - none
   */
  readonly files?: Readonly<Record<string, FileContents | FileSettings>>;
}

/** Stock OpenKruiseGame has no label for the id, so the pod's name picks the file. */
const POD_NAME = 'FILES_OF_POD';
const MAX_BYTES = 1024 * 1024;

type Props = FileOptions & { replicas?: number; reservedIds?: IdList };

// The pod template contains no id and no hash of the text. Otherwise a change for one server would restart them all.
export const files: Part<Props, Pick<GameServerSetSpec, 'shardkit'>, FileOptions> = {
  fields: { files: '' },
  pod(props, context) {
    const { name, mainContainer } = context;
    const entries = filesOf(props, context).sort(byPath);
    if (entries.length === 0) return undefined;
    if (mainContainer === undefined) throw new PropError('files', 'needs a main container; give the image prop');
    const volumeMounts = entries.map(({ path, contents }) => ({
      name: VOLUME,
      mountPath: path,
      readOnly: true,
      ...(typeof contents === 'string' ? { subPath: keyOf(path) } : { subPathExpr: `$(${POD_NAME})${keyOf(path)}` }),
    }));
    const perId = entries.some(({ contents }) => typeof contents !== 'string');
    const env = perId ? [{ name: POD_NAME, valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] : undefined;
    return {
      spec: {
        containers: [{ name: mainContainer, env, volumeMounts }],
        volumes: [{ name: VOLUME, configMap: { name: configMapOf(name) } }],
      },
    };
  },
  spec(props, context) {
    const digests = digestsOf(filesOf(props, context));
    return digests && { shardkit: { files: digests } };
  },
  objects(scope, props, context) {
    const { replicas, reservedIds } = props;
    const all = filesOf(props, context);
    if (all.length === 0) return;
    const data = new Map<string, string>();
    for (const { path, prop, contents } of all) {
      if (!/^\/.*[^/]$/.test(path))
        throw new PropError(prop, 'must be the absolute path of a file, such as /etc/game.cfg');
      for (const [key, text] of entriesOf(path, contents, prop, context)) {
        if (key.length > 253) throw new PropError(prop, 'is too long a path; use one of at most 190 characters');
        if (data.has(key)) throw new PropError(prop, 'differs from another path in punctuation alone; rename one');
        data.set(key, text);
      }
      if (typeof contents !== 'string') requireEveryId(contents, prop, replicas, reservedIds);
    }
    const bytes = [...data].reduce((sum, [key, text]) => sum + key.length + Buffer.byteLength(text), 0);
    if (bytes > MAX_BYTES) {
      throw new PropError(
        'files',
        `hold ${bytes} bytes, and a ConfigMap holds ${MAX_BYTES}; move large ones into the image`,
      );
    }
    const digests = digestsOf(all);
    const annotations = digests && { [FILES_DIGEST_ANNOTATION]: digestOf(digests) };
    new ApiObject(scope, 'Files', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: configMapOf(context.name), namespace: context.namespace, annotations },
      data: Object.fromEntries(data),
    });
  },
};

interface File {
  readonly path: string;
  readonly prop: string;
  readonly contents: FileContents;
  readonly rollOut: boolean;
}

function filesOf({ files = {} }: FileOptions, { defaults, target }: PartContext): File[] {
  return Object.entries(files).map(([path, given]) => {
    const prop = `files[${JSON.stringify(path)}]`;
    const settings = (
      isJsonObject(given) && ('text' in given || 'rollOut' in given) ? given : { text: given }
    ) as FileSettings;
    rejectUnknownProps(settings, ['text', 'rollOut'], prop);
    const { text, rollOut = defaults && target === 'shardkit' } = settings;
    if (typeof rollOut !== 'boolean')
      throw new PropError(`${prop}.rollOut`, `must be true or false, got ${formatValue(rollOut)}`);
    if (rollOut && target !== 'shardkit') throw new PropError(`${prop}.rollOut`, NEEDS_SHARDKIT);
    return { path, prop, contents: text, rollOut };
  });
}

function byPath(a: File, b: File): number {
  return a.path < b.path ? -1 : 1;
}

function digestsOf(all: readonly File[]): FileDigests | undefined {
  const digests = all
    .filter(({ rollOut }) => rollOut)
    .sort(byPath)
    .map(({ path, contents }) =>
      typeof contents === 'string'
        ? { path, digest: digestOf(contents) }
        : { path, digests: Object.fromEntries(Object.entries(contents).map(([id, text]) => [id, digestOf(text)])) },
    );
  return digests.length > 0 ? digests : undefined;
}

function configMapOf(workload: string): string {
  return workload + FILES_SUFFIX;
}

function keyOf(path: string): string {
  return path.replace(/[^-.\w]/g, '_');
}

function entriesOf(path: string, contents: FileContents, prop: string, { name }: PartContext): [string, string][] {
  if (typeof contents === 'string') return [[keyOf(path), contents]];
  if (typeof contents !== 'object' || contents === null || ArrayBuffer.isView(contents)) {
    throw new PropError(prop, "must be text, or a text for each id; read a file with readFileSync(path, 'utf8')");
  }
  return Object.entries(contents).map(([id, text]) => {
    if (!/^(0|[1-9][0-9]{0,8})$/.test(id))
      throw new PropError(prop, `has the key ${formatValue(id)}; use ids, such as 0 and 1`);
    if (typeof text !== 'string') throw new PropError(`${prop}[${id}]`, `must be text, got ${typeof text}`);
    return [serverNameOf(name, Number(id)) + keyOf(path), text];
  });
}

/** Throws if an id has no text, because Kubernetes would mount an empty directory at the path for that server. */
function requireEveryId(contents: object, prop: string, replicas = 1, reservedIds?: IdList): void {
  let missing: IdSet;
  try {
    missing = IdSet.of(reservedIds)
      .lowestFree(replicas)
      .minus(IdSet.of(Object.keys(contents).map(Number)));
  } catch {
    // A malformed reservedIds is reported under its own name.
    return;
  }
  if (missing.size > 0 && Number.isInteger(replicas)) {
    throw new PropError(prop, `has no text for id ${missing}; add it, or lower replicas`);
  }
}
