import type { KubeObject } from '../../api/kubernetes/object';
import { formatPath, type Path } from '../../support/field-error';

/** One object of a file. Beyond `apiVersion` and `kind` it may hold anything, until `problemsOf` has found no error. */
export interface Manifest {
  readonly file: string;
  readonly object: KubeObject & { apiVersion: string; kind: string };
  /** The line of a field, or of its nearest ancestor in the file. The first call parses the document again. */
  lineOf(path: Path): number;
}

export interface Problem {
  /**
   * An error means that the object would be rejected, lose a field or not run. A warning is accepted but probably
   * wrong.
   */
  readonly severity: 'error' | 'warning';
  readonly file: string;
  readonly line: number;
  /** The object that has the problem. Absent for a syntax error. */
  readonly manifest?: Manifest;
  readonly path: Path;
  readonly message: string;
  /**
   * Set for a field that the cluster stores but pods never get. `mistake` is a misspelt or misplaced field; `unknown`
   * may be a field of a newer Kubernetes.
   */
  readonly ignored?: 'mistake' | 'unknown';
}

export function isError({ severity }: Problem): boolean {
  return severity === 'error';
}

/** `GameServerSet/arena` */
export function titleOf({ object: { kind, metadata } }: Manifest): string {
  return typeof metadata?.name === 'string' ? `${kind}/${metadata.name}` : kind;
}

/** The problem without its file and line: `GameServerSet/arena: spec.replicas: must be …` */
export function describeProblem({ manifest, path, message }: Problem): string {
  return [manifest && titleOf(manifest), formatPath(path), message].filter(Boolean).join(': ');
}

export function formatProblem(problem: Problem): string {
  return `${problem.file}:${problem.line}: ${describeProblem(problem)}`;
}
