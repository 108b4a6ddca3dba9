import { isJsonObject } from '../../support/json';
import { plain } from '../common/print';
import type { Output } from '../common/terminal';
import { intendedKindOf } from './checks/kinds';
import { objectProblemsOf } from './checks/object';
import type { ShapeError } from './checks/shape-errors';
import { describeProblem, isError, type Manifest, type Problem } from './manifest';

/**
 * The errors and warnings of all objects of our kinds. Other kinds are skipped.
 * @param oneCluster All files are for the same cluster, so a name that two files share is an error.
 */
export function problemsOf(manifests: readonly Manifest[], { oneCluster = false } = {}): Problem[] {
  const seen = new Map<string, Manifest>();
  return manifests.flatMap((manifest) => {
    const { kind, errors: kindErrors } = intendedKindOf(manifest.object);
    const { errors = [], warnings = [] } = kind ? objectProblemsOf(kind, manifest.object) : {};
    return [
      ...[...kindErrors, ...errors].map((error) => problemAt(manifest, 'error', error)),
      ...warnings.map((error) => problemAt(manifest, 'warning', error)),
      ...(kind ? duplicateNameProblems(manifest, seen, oneCluster) : []),
    ].sort((a, b) => a.line - b.line);
  });
}

export function problemAt(
  manifest: Manifest,
  severity: Problem['severity'],
  { path, message, ignored }: ShapeError,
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

function duplicateNameProblems(manifest: Manifest, seen: Map<string, Manifest>, oneCluster: boolean): Problem[] {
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
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, asStored(item)])) as T;
}

/** Prints one line per problem, as `file:line:`, which editors and CI systems turn into links. */
export function printProblems(output: Output, problems: readonly Problem[]): void {
  for (const problem of problems) {
    const severity = output.paint(isError(problem) ? 'red' : 'yellow', `${problem.severity}:`);
    output.line(`${plain(problem.file)}:${problem.line}: ${severity} ${plain(describeProblem(problem))}`);
  }
}
