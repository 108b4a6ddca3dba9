import { parsedJson } from '../../support/json';

/** An invalid value of a setting. The message is printed after the setting's name. */
export class BadValue extends Error {
  constructor(
    message: string,
    /** True if no server could run with it. It is then an error, even for a setting that is not strict. */
    readonly fatal = false,
  ) {
    super(message);
  }
}

/** Turns one value into the text of a `networkConf` entry, and back. */
export interface Codec<T> {
  /** For the docs. */
  readonly syntax: string;
  /** Throws `BadValue`. */
  parse(text: string): T;
  format(value: T): string;
}

export function bad(needed: string, got: string, fatal = false): never {
  throw new BadValue(`must be ${needed}, got ${JSON.stringify(got)}`, fatal);
}

export function textWhere(syntax: string, fits: (text: string) => boolean): Codec<string> {
  return { syntax, parse: (text) => (fits(text) ? text : bad(syntax, text)), format: String };
}

export const anyText = textWhere('text', () => true);

export const identifier = textWhere('an id without spaces', (text) => /^\S+$/.test(text));

export const jsonText = textWhere('JSON', (text) => text === '' || parsedJson(text) !== undefined);

export const boolean: Codec<boolean> = {
  syntax: 'true or false',
  parse: (text) =>
    /^(1|t|T|true|True|TRUE)$/.test(text) ||
    (/^(0|f|F|false|False|FALSE)$/.test(text) ? false : bad('true or false', text)),
  format: String,
};

export function integer(min: number, max: number): Codec<number> {
  const syntax = `a whole number from ${min} to ${max}`;
  return {
    syntax,
    parse: (text) => (/^[-+]?\d+$/.test(text) && +text >= min && +text <= max ? +text : bad(syntax, text)),
    format: String,
  };
}

export const portNumber = integer(1, 65535);

/** Accepts the words in any letter case, and returns them as they are spelt here. */
export function oneOf<const Word extends string>(...words: Word[]): Codec<Word> {
  const syntax = `${words.slice(0, -1).join(', ')} or ${words.at(-1)}`;
  return {
    syntax,
    parse: (text) => words.find((word) => word.toLowerCase() === text.toLowerCase()) ?? bad(syntax, text),
    format: String,
  };
}

/** A key and a value, split at the first separator. */
export function pair(separator: string, isKey: (key: string) => boolean): Codec<readonly [string, string]> {
  const syntax = `key${separator}value`;
  return {
    syntax,
    parse(text) {
      const at = text.indexOf(separator);
      if (at < 0) bad(`"${syntax}"`, text);
      if (!isKey(text.slice(0, at))) bad(`"${syntax}" with a valid key`, text, true);
      return [text.slice(0, at), text.slice(at + separator.length)];
    },
    format: ([key, value]) => `${key}${separator}${value}`,
  };
}
