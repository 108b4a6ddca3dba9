import { isJsonObject } from '../../support/json';

/**
 * A function call in the generated program. It is a class, so that no data from a manifest can be mistaken for code.
 */
export class CallExpression {
  constructor(
    readonly callee: string,
    readonly args: readonly unknown[],
  ) {}
}

const WIDTH = 120;
/** Characters that could end a string or a comment, or that a reviewer cannot see. */
const INVISIBLE = /[\p{C}\p{Z}]/u;
const WIDE = /[\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60\p{Emoji_Presentation}]/gu;
const NAME = /^(?![0-9])[\w$À-ÖØ-öø-ˁΑ-Ρα-ωА-я一-龥]+$/;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', ' ': ' ' };

export function escaped(text: string): string {
  return text.replace(new RegExp(INVISIBLE, 'gu'), (one) => ESCAPES[one] ?? `\\u{${one.codePointAt(0)?.toString(16)}}`);
}

function quoted(text: string): string {
  const quote = text.split("'").length > text.split('"').length ? '"' : "'";
  return quote + escaped(text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`)) + quote;
}

/** Multi-line text is printed as a template literal, unless it has trailing spaces, which an editor might trim. */
function isMultiline(value: unknown): value is string {
  return typeof value === 'string' && /.\n./.test(value) && !value.includes(' \n');
}

function templateLiteral(text: string): string {
  return `\`${text
    .replace(/\\|`|\$\{/g, '\\$&')
    .split('\n')
    .map(escaped)
    .join('\n')}\``;
}

function keyOf(key: string): string {
  // Written plainly, this key would set the object's prototype.
  return key === '__proto__' ? `['__proto__']` : NAME.test(key) ? key : quoted(key);
}

function widthOf(text: string): number {
  return text
    .replace(/[\u0300-\u036f\ufe00-\ufe0f]/g, '')
    .replace(WIDE, '..')
    .replace(/[^]/gu, '.').length;
}

function entriesOf(value: object): [string, unknown][] {
  return Object.entries(value).filter(([, item]) => item !== undefined);
}

function sizeOf(value: unknown): number {
  return typeof value === 'object' && value !== null && !(value instanceof CallExpression)
    ? entriesOf(value).length
    : 0;
}

/** The value on one line, unless prettier would never leave it there. */
function onOneLine(value: unknown): string | undefined {
  const joined = (open: string, parts: (string | undefined)[], close: string): string | undefined =>
    parts.includes(undefined) ? undefined : open + parts.join(', ') + close;
  if (typeof value === 'string') return isMultiline(value) ? undefined : quoted(value);
  if (value instanceof CallExpression) return joined(`${value.callee}(`, value.args.map(onOneLine), ')');
  if (Array.isArray(value)) {
    const alike = value.every((item) => sizeOf(item) > 1 && Array.isArray(item) === Array.isArray(value[0]));
    return value.length > 1 && alike ? undefined : joined('[', value.map(onOneLine), ']');
  }
  if (!isJsonObject(value)) return String(value).replace('e+', 'e');
  const fields = entriesOf(value).map(([key, item]) => joined(`${keyOf(key)}: `, [onOneLine(item)], ''));
  return fields.length === 0 ? '{}' : joined('{ ', fields, ' }');
}

/** Formats `lead`, the value and `tail` as prettier would, with single quotes and 120 columns. */
export function formatCode(lead: string, value: unknown, tail: string, indent = ''): string {
  const line = onOneLine(value);
  if (line !== undefined && widthOf(indent + lead + line + tail) <= WIDTH) return indent + lead + line + tail;
  return onSeveralLines(lead, value, tail, indent);
}

export function onSeveralLines(lead: string, value: unknown, tail: string, indent = ''): string {
  const inner = `${indent}  `;
  const around = (open: string, lines: string[], close: string): string =>
    [indent + lead + open, ...lines, indent + close + tail].join('\n');
  const each = (items: readonly unknown[]): string[] => items.map((item) => formatCode('', item, ',', inner));
  if (isMultiline(value)) return indent + lead + templateLiteral(value) + tail;
  if (value instanceof CallExpression) {
    const last = value.args.at(-1);
    const before = value.args.slice(0, -1).map(onOneLine);
    const head = `${lead}${value.callee}(${before.map((arg) => `${arg}, `).join('')}`;
    const hugs = sizeOf(last) > 0 && !isNumbers(last) && !before.includes(undefined) && widthOf(indent + head) < WIDTH;
    return hugs ? onSeveralLines(head, last, `)${tail}`, indent) : around(`${value.callee}(`, each(value.args), ')');
  }
  if (sizeOf(value) > 0) {
    if (Array.isArray(value))
      return around(
        '[',
        isNumbers(value)
          ? wrapWords(
              value.map((n) => `${onOneLine(n)},`),
              inner,
            )
          : each(value),
        ']',
      );
    return around(
      '{',
      entriesOf(value as object).map(([key, item]) => formatCode(`${keyOf(key)}: `, item, ',', inner)),
      '}',
    );
  }
  // A long string goes below its key, unless the key is too short for that to gain anything.
  if (typeof value === 'string' && widthOf(lead) > 6)
    return `${indent}${lead.trimEnd()}\n${inner}${quoted(value)}${tail}`;
  return indent + lead + onOneLine(value) + tail;
}

function isNumbers(value: unknown): boolean {
  return Array.isArray(value) && value.length > 1 && value.every((item) => typeof item === 'number');
}

/** Wraps words into as few lines as possible, each starting with `indent`. */
export function wrapWords(words: readonly string[], indent: string): string[] {
  const lines: string[] = [];
  for (const word of words) {
    if (lines.length > 0 && widthOf(`${lines.at(-1)} ${word}`) <= WIDTH) lines[lines.length - 1] += ` ${word}`;
    else lines.push(indent + word);
  }
  return lines;
}
