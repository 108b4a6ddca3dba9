// The part of Go's text/template that a service quality's action may use. Its only variable is .Result.
import { FUNCTIONS, TemplateError, type Value } from './functions';

export type Expression =
  | { readonly is: 'result' }
  | { readonly is: 'literal'; readonly value: Value }
  | { readonly is: 'call'; readonly name: string; readonly values: readonly Expression[] };

export type TemplateNode =
  Expression | { readonly is: 'if'; readonly test: Expression; readonly then: Template; readonly otherwise: Template };

export type Template = readonly TemplateNode[];

/** Plain text, or the words between a pair of braces. */
type Piece = string | string[];

/** Together these bound the depth of nesting, and so of recursion. */
const MAX_LENGTH = 4096;
const MAX_CALLS = 500;
const COMMENT = /\/\*.*?\*\//sy;
const CLOSE = /(\s+-|\s*)\}\}/y;
const WORD = /\s*("(?:[^"\\\n]|\\.)*"|`[^`]*`|[()|]|[^\s()|"`}]+)/y;
const ORDERINGS = ['lt', 'le', 'gt', 'ge'];

export function isTemplate(value: unknown): value is string {
  return typeof value === 'string' && value.includes('{{');
}

/** Throws a `TemplateError` that says what is wrong. */
export function parseTemplate(source: string): Template {
  if (source.length > MAX_LENGTH) throw new TemplateError(`it is longer than ${MAX_LENGTH} characters`);
  const pieces = piecesOf(source);
  const template = block(pieces);
  if (pieces.length > 0) throw new TemplateError(`{{${pieces[0]![0]}}} belongs to no {{if}}`);
  return template;
}

function piecesOf(source: string): Piece[] {
  const pieces: Piece[] = [];
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(source);
    if (match) at = pattern.lastIndex;
    return match;
  };
  for (let open = source.indexOf('{{'); open >= 0; open = source.indexOf('{{', at)) {
    const text = source.slice(at, open);
    at = open + 2;
    pieces.push(take(/-\s+/y) ? text.trimEnd() : text);
    const comment = take(COMMENT);
    const words: string[] = [];
    let close = take(CLOSE);
    for (; !close; close = take(CLOSE)) {
      const word = comment ? undefined : take(WORD)?.[1];
      if (word === undefined)
        throw new TemplateError(`the {{ at character ${open + 1}, or a quote in it, is not closed`);
      words.push(word);
    }
    if (close[1]!.endsWith('-')) take(/\s*/y);
    if (!comment) pieces.push(words);
  }
  return [...pieces, source.slice(at)];
}

/** Consumes pieces up to the next `else` or `end`. */
function block(pieces: Piece[]): Template {
  const parts: TemplateNode[] = [];
  for (let piece = pieces[0]; piece !== undefined; piece = pieces[0]) {
    if (typeof piece !== 'string' && (piece[0] === 'else' || piece[0] === 'end')) break;
    pieces.shift();
    if (typeof piece === 'string') parts.push({ is: 'literal', value: piece });
    else parts.push(piece[0] === 'if' ? conditional(piece.slice(1), pieces) : whole(piece));
  }
  return parts;
}

function conditional(words: string[], pieces: Piece[]): TemplateNode {
  const [test, then] = [whole(words), block(pieces)];
  let next = pieces.shift() as string[] | undefined;
  if (next?.[0] === 'else' && next[1] === 'if') {
    return { is: 'if', test, then, otherwise: [conditional(next.slice(2), pieces)] };
  }
  let otherwise: Template = [];
  if (next?.join(' ') === 'else') {
    otherwise = block(pieces);
    next = pieces.shift() as string[] | undefined;
  }
  if (next?.join(' ') !== 'end') throw new TemplateError('an {{if}} needs its {{end}}, after at most one {{else}}');
  return { is: 'if', test, then, otherwise };
}

function whole(words: string[]): Expression {
  if (words.filter((word) => word === '(' || word === '|').length > MAX_CALLS) {
    throw new TemplateError(`one {{ }} has more than ${MAX_CALLS} parentheses and pipes`);
  }
  const expression = pipeline(words);
  if (words.length > 0) throw new TemplateError('a ")" has no "("');
  return expression;
}

function pipeline(words: string[]): Expression {
  let expression = command(words, []);
  while (words[0] === '|') {
    words.shift();
    expression = command(words, [expression]);
  }
  return expression;
}

/** What is piped in becomes the last argument. */
function command(words: string[], piped: Expression[]): Expression {
  const name = FUNCTIONS.has(words[0] ?? '') ? words.shift() : undefined;
  const values: Expression[] = [];
  while (words.length > 0 && words[0] !== '|' && words[0] !== ')') values.push(operand(words));
  if (name === undefined) {
    if (values.length === 1 && piped.length === 0) return values[0]!;
    throw new TemplateError('expected one value, or a function and then its arguments');
  }
  values.push(...piped);
  const { minArguments, maxArguments } = FUNCTIONS.get(name)!;
  if (values.length < minArguments || values.length > maxArguments) {
    throw new TemplateError(
      `${name} takes ${minArguments}${maxArguments > minArguments ? ' or more' : ''}, got ${values.length} arguments`,
    );
  }
  const unquoted = values.find((value) => value.is === 'literal' && typeof value.value !== 'string');
  if (unquoted?.is === 'literal' && ORDERINGS.includes(name)) {
    throw new TemplateError(`${name} takes strings; write "${unquoted.value}" in quotes`);
  }
  return { is: 'call', name, values };
}

function operand(words: string[]): Expression {
  const word = words.shift()!;
  if (word === '.Result' || word === '$.Result') return { is: 'result' };
  if (word !== '(') return { is: 'literal', value: literal(word) };
  const inner = pipeline(words);
  if (words.shift() !== ')') throw new TemplateError('a "(" has no ")"');
  return inner;
}

function literal(word: string): Value {
  if (word.startsWith('`')) return word.slice(1, -1);
  if (word === 'true' || word === 'false') return word === 'true';
  if (/^-?(0|[1-9]\d{0,14})(\.\d+)?$/.test(word)) return Number(word);
  if (FUNCTIONS.has(word)) throw new TemplateError(`put ${word} and its arguments in parentheses`);
  if (!word.startsWith('"')) {
    throw new TemplateError(`${word} is not supported; use .Result, if, else, ${[...FUNCTIONS.keys()].join(', ')}`);
  }
  try {
    return JSON.parse(word) as string;
  } catch {
    throw new TemplateError(`${word} has an escape that is not supported`);
  }
}
