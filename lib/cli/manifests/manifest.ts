import { formatPath, type Path } from '../../support/field-error';
import type { KubeObject } from '../../api/kubernetes/object';

/** One object of a file. Beyond `apiVersion` and `kind` it may hold anything, until `problemsOf` has found no error. */
export interface Manifest {
  readonly file: string;
  readonly object: KubeObject & { apiVersion: string; kind: string };
  /** The line of a field, or of the nearest one above it that is written. The first call parses the document again. */
  lineOf(path: Path): number;
}

export interface Problem {
  /** An error would be refused, lost or unable to run. A warning is taken, but is hardly what was meant. */
  readonly severity: 'error' | 'warning';
  readonly file: string;
  readonly line: number;
  /** The object that it is about, unless it is about the text. */
  readonly manifest?: Manifest;
  readonly path: Path;
  readonly message: string;
  /** Set for a field that the cluster stores and that no pod then gets. `unknown` may be one of a newer Kubernetes. */
  readonly ignored?: 'slip' | 'unknown';
}

export function isError({ severity }: Problem): boolean {
  return severity === 'error';
}

/** `GameServerSet/arena` */
export function titleOf({ object: { kind, metadata } }: Manifest): string {
  return typeof metadata?.name === 'string' ? `${kind}/${metadata.name}` : kind;
}

/** All but the place: `GameServerSet/arena: spec.replicas: must be …` */
export function describeProblem({ manifest, path, message }: Problem): string {
  return [manifest && titleOf(manifest), formatPath(path), message].filter(Boolean).join(': ');
}

export function formatProblem(problem: Problem): string {
  return `${problem.file}:${problem.line}: ${describeProblem(problem)}`;
}
