import type { ParsedNode } from 'yaml';
import type { Path } from '../../support/field-error';
import { type Fields, isFields } from '../../support/json';
import { nearMiss } from '../../support/near-miss';
import { documentsOf, type DocumentText, lineAt } from './documents';
import { Unreadable } from './limits';
import type { Manifest, Problem } from './manifest';
import { offsetOf, treeOf } from './syntax';
import { valueOf } from './values';

export interface Reading {
  readonly manifests: Manifest[];
  /** What is wrong with the text. A document with an error here may be missing from `manifests`. */
  readonly problems: Problem[];
}

const HEAD = ['apiVersion', 'kind'] as const;

/** @param mixed The file was found in a folder, where data that is no manifest may lie too. */
export function parseManifests(text: string, file: string, mixed = false): Reading {
  const reading: Reading = { manifests: [], problems: [] };
  for (const document of documentsOf(text)) {
    const report = (severity: Problem['severity'], offset: number, message: string): void =>
      void reading.problems.push({ severity, file, line: lineAt(document, offset), path: [], message });
    try {
      const value = valueOf(treeOf(document.text), (offset, message) => report('warning', offset, message));
      if (value === null || (mixed && !looksLikeManifest(value))) continue;
      collect(value, [], { file, lineOf: lineFinder(document), reading });
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      report('error', error.offset, error.message);
    }
  }
  return reading;
}

/** A tree takes some fifty times the memory of its text, so it is kept only for a document that has a fault. */
function lineFinder(document: DocumentText): (path: Path) => number {
  let tree: ParsedNode | null | undefined;
  return (path) => lineAt(document, offsetOf((tree ??= treeOf(document.text)), path));
}

function looksLikeManifest(value: unknown): boolean {
  if (!isFields(value)) return false;
  return 'kind' in value || ('metadata' in value && ('apiVersion' in value || 'spec' in value));
}

interface Source {
  readonly file: string;
  readonly lineOf: (path: Path) => number;
  readonly reading: Reading;
}

function collect(value: unknown, at: Path, source: Source): void {
  const { file, reading } = source;
  const lineOf = (path: Path): number => source.lineOf([...at, ...path]);
  const refuse = (path: Path, message: string): void =>
    void reading.problems.push({ severity: 'error', file, line: lineOf(path), path, message });
  if (!isFields(value)) return refuse([], 'is not a Kubernetes object, which has apiVersion, kind and metadata');
  for (const key of HEAD) {
    const misspelt = key in value ? undefined : Object.keys(value).find((other) => nearMiss(other, [key]));
    if (misspelt !== undefined) {
      refuse([misspelt], `is not a known field; did you mean "${key}"?`);
      value[key] = value[misspelt];
      delete value[misspelt];
    } else if (!isText(value[key])) refuse([key], key in value ? 'must be a string that is not empty' : 'is required');
  }
  if (!HEAD.every((key) => isText(value[key]))) return;
  const object = value as Fields & Manifest['object'];
  if (!object.kind.endsWith('List') || !('items' in object))
    return void reading.manifests.push({ file, object, lineOf });
  const items = object.items ?? [];
  if (!Array.isArray(items)) return refuse(['items'], 'must be a list');
  // The API server leaves both fields out of the items of a list of one kind.
  const implied = object.kind === 'List' ? {} : { apiVersion: object.apiVersion, kind: object.kind.slice(0, -4) };
  items.forEach((item, index) =>
    collect(isFields(item) ? { ...implied, ...item } : item, [...at, 'items', index], source),
  );
}

function isText(value: unknown): boolean {
  return typeof value === 'string' && value !== '';
}
