export type Value = string | number | boolean;

export class TemplateError extends Error {}

interface TemplateFunction {
  readonly minArguments: number;
  readonly maxArguments: number;
  /** Arguments are evaluated on demand, since `and` and `or` stop early. */
  call(values: readonly (() => Value)[]): Value;
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?$/;
const MAX_WIDTH = 256;

function strict(minArguments: number, maxArguments: number, call: (...values: Value[]) => Value): TemplateFunction {
  return { minArguments, maxArguments, call: (values) => call(...values.map((value) => value())) };
}

/** The first argument whose truth is `stopAt`, or else the last. */
function lazy(stopAt: boolean): TemplateFunction {
  const call = (values: readonly (() => Value)[]): Value => {
    let result: Value = false;
    for (const value of values) {
      result = value();
      if (Boolean(result) === stopAt) break;
    }
    return result;
  };
  return { minArguments: 1, maxArguments: Infinity, call };
}

function textOf(name: string, value: Value | undefined): string {
  if (typeof value !== 'string') throw new TemplateError(`${name} takes strings; write "${value}" in quotes`);
  return value;
}

/** By number if both strings are numbers, and otherwise by bytes. */
function ordering(name: string, holds: (sign: number) => boolean): TemplateFunction {
  return strict(2, 2, (left, right) => {
    const [a, b] = [textOf(name, left), textOf(name, right)];
    const numeric = DECIMAL.test(a) && DECIMAL.test(b);
    return holds(numeric ? Number(a) - Number(b) : Buffer.compare(Buffer.from(a), Buffer.from(b)));
  });
}

function printf(format: Value | undefined, ...values: Value[]): string {
  const rest = [...values];
  const pattern = /%([-0]?)(\d*)(?:\.(\d{1,3}))?(.?)/gs;
  const result = textOf('printf', format).replace(pattern, (whole, flag: string, width: string, precision, verb) => {
    if (verb === '%') return '%';
    const value = rest.shift();
    const text = formatted(verb as string, value, precision === undefined ? undefined : Number(precision));
    if (text === undefined || Number(width) > MAX_WIDTH) {
      throw new TemplateError(`printf cannot format ${whole}; use %s, %q or %v for text, and %d for a number`);
    }
    const padding = (flag === '0' ? '0' : ' ').repeat(Math.max(0, Number(width) - [...text].length));
    if (flag === '-') return text + padding;
    return flag === '0' && typeof value === 'number' && value < 0 ? `-${padding}${-value}` : padding + text;
  });
  if (rest.length > 0) throw new TemplateError('printf has more arguments than its format uses');
  return result;
}

function formatted(verb: string, value: Value | undefined, precision: number | undefined): string | undefined {
  if (typeof value === 'number') return 'dv'.includes(verb || '?') ? String(value) : undefined;
  if (typeof value === 'boolean') return 'tv'.includes(verb || '?') ? String(value) : undefined;
  if (value === undefined || !'sqv'.includes(verb || '?')) return undefined;
  const cut = [...value].slice(0, precision).join('');
  return verb === 'q' ? JSON.stringify(cut) : cut;
}

/** As Go prints: a space goes between two values of which neither is a string. */
function print(...values: Value[]): string {
  const spaced = (index: number): boolean =>
    index > 0 && typeof values[index] !== 'string' && typeof values[index - 1] !== 'string';
  return values.map((value, index) => `${spaced(index) ? ' ' : ''}${value}`).join('');
}

export const FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map([
  ['eq', strict(2, 2, (a, b) => a === b)],
  ['ne', strict(2, 2, (a, b) => a !== b)],
  ['lt', ordering('lt', (sign) => sign < 0)],
  ['le', ordering('le', (sign) => sign <= 0)],
  ['gt', ordering('gt', (sign) => sign > 0)],
  ['ge', ordering('ge', (sign) => sign >= 0)],
  ['and', lazy(false)],
  ['or', lazy(true)],
  ['not', strict(1, 1, (value) => !value)],
  ['len', strict(1, 1, (value) => Buffer.byteLength(textOf('len', value)))],
  ['print', strict(0, Infinity, print)],
  ['printf', strict(1, Infinity, printf)],
]);
