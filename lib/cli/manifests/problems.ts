import { isFields } from '../../support/json';
import type { Misfit } from './checks/fit';
import { meantKindOf } from './checks/kinds';
import { findingsOf } from './checks/object';
import type { Manifest, Problem } from './manifest';

/**
 * Everything that is wrong with the objects of our kinds. Other kinds are passed by.
 * @param oneCluster No two files are meant for different clusters, so a name may not be in both.
 */
export function problemsOf(manifests: readonly Manifest[], { oneCluster = false } = {}): Problem[] {
  const seen = new Map<string, Manifest>();
  return manifests.flatMap((manifest) => {
    const { kind, errors: kindErrors } = meantKindOf(manifest.object);
    const { errors = [], warnings = [] } = kind ? findingsOf(kind, manifest.object) : {};
    return [
      ...[...kindErrors, ...errors].map((error) => problemAt(manifest, 'error', error)),
      ...warnings.map((error) => problemAt(manifest, 'warning', error)),
      ...(kind ? clashOf(manifest, seen, oneCluster) : []),
    ].sort((a, b) => a.line - b.line);
  });
}

export function problemAt(
  manifest: Manifest,
  severity: Problem['severity'],
  { path, message, ignored }: Misfit,
): Problem {
  return {
    severity,
    file: manifest.file,
    line: manifest.lineOf(path),
    manifest,
    path,
    message,
    ...(ignored && { ignored }),
  };
}

function clashOf(manifest: Manifest, seen: Map<string, Manifest>, oneCluster: boolean): Problem[] {
  const { kind, metadata } = manifest.object;
  const { name, namespace, ownerReferences } = metadata ?? {};
  if (typeof name !== 'string' || ownerReferences) return [];
  // A GameServerSet makes a StatefulSet of its own name.
  const key = JSON.stringify([kind === 'GameServerSet' ? 'StatefulSet' : kind, namespace, name]);
  const first = seen.get(key);
  seen.set(key, manifest);
  if (!first) return [];
  const path = ['metadata', 'name'];
  const message = `is taken by the ${first.object.kind} at ${first.file}:${first.lineOf(path)}; rename one`;
  return [problemAt(manifest, oneCluster || first.file === manifest.file ? 'error' : 'warning', { path, message })];
}

/** A copy without the fields that are null, which the API server takes as absent. */
export function asStored<T>(value: T): T {
  if (Array.isArray(value)) return value.map(asStored) as T;
  if (!isFields(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, asStored(item)])) as T;
}
