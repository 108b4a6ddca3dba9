import type { ParsedNode } from 'yaml';
import { closestMatch } from '../../support/closest-match';
import type { Path } from '../../support/field-error';
import { isJsonObject, type JsonObject } from '../../support/json';
import { DocumentError } from './limits';
import type { Manifest, Problem } from './manifest';
import { offsetOf, treeOf } from './syntax';
import { valueOf } from './values';

export interface ParseResult {
  readonly manifests: Manifest[];
  /** Syntax problems. A document with an error here may be missing from `manifests`. */
  readonly problems: Problem[];
}

const TYPE_FIELDS = ['apiVersion', 'kind'] as const;

/** @param skipNonManifests Ignore documents that do not look like Kubernetes objects. For files found in a folder. */
export function parseManifests(text: string, file: string, skipNonManifests = false): ParseResult {
  const result: ParseResult = { manifests: [], problems: [] };
  for (const document of documentsOf(text)) {
    const report = (severity: Problem['severity'], offset: number, message: string): void =>
      void result.problems.push({ severity, file, line: lineAt(document, offset), path: [], message });
    try {
      const value = valueOf(treeOf(document.text), (offset, message) => report('warning', offset, message));
      if (value === null || (skipNonManifests && !looksLikeManifest(value))) continue;
      collect(value, [], { file, lineOf: lineFinder(document), result });
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
      report('error', error.offset, error.message);
    }
  }
  return result;
}

/** A syntax tree takes about fifty times the memory of its text, so it is rebuilt only when a line number is needed. */
function lineFinder(document: DocumentText): (path: Path) => number {
  let tree: ParsedNode | null | undefined;
  return (path) => {
    tree ??= treeOf(document.text);
    return lineAt(document, offsetOf(tree, path));
  };
}

function looksLikeManifest(value: unknown): boolean {
  if (!isJsonObject(value)) return false;
  return 'kind' in value || ('metadata' in value && ('apiVersion' in value || 'spec' in value));
}

interface CollectContext {
  readonly file: string;
  readonly lineOf: (path: Path) => number;
  readonly result: ParseResult;
}

function collect(value: unknown, at: Path, context: CollectContext): void {
  const { file, result } = context;
  const lineOf = (path: Path): number => context.lineOf([...at, ...path]);
  const reportError = (path: Path, message: string): void =>
    void result.problems.push({ severity: 'error', file, line: lineOf(path), path, message });
  if (!isJsonObject(value))
    return reportError([], 'is not a Kubernetes object, which has apiVersion, kind and metadata');
  for (const key of TYPE_FIELDS) {
    const misspelt = key in value ? undefined : Object.keys(value).find((other) => closestMatch(other, [key]));
    if (misspelt !== undefined) {
      reportError([misspelt], `is not a known field; did you mean "${key}"?`);
      value[key] = value[misspelt];
      delete value[misspelt];
    } else if (!isText(value[key]))
      reportError([key], key in value ? 'must be a string that is not empty' : 'is required');
  }
  if (!TYPE_FIELDS.every((key) => isText(value[key]))) return;
  const object = value as JsonObject & Manifest['object'];
  if (!object.kind.endsWith('List') || !('items' in object))
    return void result.manifests.push({ file, object, lineOf });
  const items = object.items ?? [];
  if (!Array.isArray(items)) return reportError(['items'], 'must be a list');
  // The API server leaves both fields out of the items of a list of one kind.
  const implied = object.kind === 'List' ? {} : { apiVersion: object.apiVersion, kind: object.kind.slice(0, -4) };
  items.forEach((item, index) =>
    collect(isJsonObject(item) ? { ...implied, ...item } : item, [...at, 'items', index], context),
  );
}

function isText(value: unknown): boolean {
  return typeof value === 'string' && value !== '';
}

interface DocumentText {
  readonly text: string;
  readonly firstLine: number;
}

function lineAt({ text, firstLine }: DocumentText, offset: number): number {
  let line = firstLine;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/**
 * Splits the text into documents before parsing, as kubectl does, so one broken document leaves the others readable.
 */
function documentsOf(text: string): DocumentText[] {
  const cuts = /^\s*\{\s*"/.test(text) ? endsOfJsonValues(text) : [];
  for (const { index } of text.matchAll(/(?<=\n)---(?=\s|$)/g)) cuts.push(index);
  let [start, firstLine] = [0, 1];
  return [...cuts.sort((a, b) => a - b), text.length].map((end) => {
    const document = { text: text.slice(start, end), firstLine };
    [start, firstLine] = [end, lineAt(document, Infinity)];
    return document;
  });
}

/** JSON objects may follow each other with nothing between, as jq prints them. */
function endsOfJsonValues(text: string): number[] {
  const ends: number[] = [];
  let [depth, quoted] = [0, false];
  for (const { 0: mark, index } of text.matchAll(/\\.|["{}\n]/g)) {
    if (mark === '"' || mark === '\n') quoted = mark === '"' && !quoted;
    else if (!quoted && mark === '{') depth++;
    else if (!quoted && mark === '}' && --depth === 0) ends.push(index + 1);
  }
  return ends;
}
