import type { ListenAddress } from '../../runtime/listener';
import { parseDurationMs } from '../../support/duration';

export interface Flag<T> {
  readonly help: string;
  /** The default value, as it would be written on the command line. */
  readonly default: string;
  /** The flag may be given without a value, which means true. */
  readonly valueOptional?: true;
  /** Throws an error that says what the value must be. */
  parse(text: string): T;
}

export type Flags = Readonly<Record<string, Flag<unknown>>>;
export type FlagValues<F extends Flags> = { readonly [Name in keyof F]: ReturnType<F[Name]['parse']> };

/** Invalid flags or environment variables. The process exits with status 2. */
export class UsageError extends Error {}

function mustBe(what: string): never {
  throw new Error(`must be ${what}`);
}

function parseAddress(text: string): ListenAddress | undefined {
  if (text === '0' || text === '') return undefined;
  const [, bracketed, host, port] = /^(?:(?:\[(.+)\]|([^:]*)):)?(\d+)$/.exec(text) ?? [];
  if (!(Number(port) <= 65535)) mustBe('PORT, :PORT or HOST:PORT, or 0 for none');
  return { host: bracketed ?? (host || undefined), port: Number(port) };
}

function parseBoolean(text: string): boolean {
  if (/^(1|t|true)$/i.test(text)) return true;
  return /^(0|f|false)$/i.test(text) ? false : mustBe('true or false');
}

export const flag = {
  string: (fallback: string, help: string): Flag<string> => ({ help, default: fallback, parse: (text) => text }),

  boolean: (fallback: boolean, help: string): Flag<boolean> => ({
    help,
    default: String(fallback),
    valueOptional: true,
    parse: parseBoolean,
  }),

  integer: (fallback: number, help: string, min = 1): Flag<number> => ({
    help,
    default: String(fallback),
    parse: (text) =>
      /^\d+$/.test(text) && Number(text) >= min ? Number(text) : mustBe(`a whole number, ${min} or more`),
  }),

  number: (fallback: number, help: string, max = Infinity): Flag<number> => ({
    help,
    default: String(fallback),
    parse: (text) =>
      /^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= max
        ? Number(text)
        : mustBe(max === Infinity ? 'a number, 0 or more' : `a number from 0 to ${max}`),
  }),

  /** A duration in Go's syntax, parsed to milliseconds. */
  duration: (fallback: string, help: string): Flag<number> => ({
    help,
    default: fallback,
    parse: (text) => parseDurationMs(text) ?? mustBe('a duration such as 30s or 1h30m'),
  }),

  /** Gives undefined for `0`, which switches the listener off. `127.0.0.1:0` takes any free port. */
  address: (fallback: string, help: string): Flag<ListenAddress | undefined> => ({
    help,
    default: fallback,
    parse: parseAddress,
  }),

  /** The first choice is the default. */
  oneOf: <const T extends string>(choices: readonly [T, ...T[]], help: string): Flag<T> => ({
    help: `${help} One of ${choices.join(', ')}.`,
    default: choices[0],
    parse: (text) => choices.find((choice) => choice === text) ?? mustBe(`one of ${choices.join(', ')}`),
  }),
};

/** Parses Go's flag syntax: one dash or two, `=value` or a separate value, and bare booleans. A repeated flag's last value wins. */
export function parseFlags<F extends Flags>(flags: F, args: readonly string[]): FlagValues<F> {
  const values = Object.fromEntries(Object.entries(flags).map(([name, flag]) => [name, flag.parse(flag.default)]));
  const rest = [...args];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [, name, attached] = /^--?([^=-][^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
    if (name === undefined) {
      throw new UsageError(`unexpected argument ${JSON.stringify(arg)}; a boolean takes its value as --flag=false`);
    }
    const known = Object.hasOwn(flags, name) ? flags[name] : undefined;
    if (!known) throw new UsageError(`unknown flag --${name}; --help lists the flags`);
    const text = attached ?? (known.valueOptional ? 'true' : rest.shift());
    if (text === undefined) throw new UsageError(`--${name} needs a value`);
    try {
      values[name] = known.parse(text);
    } catch (cause) {
      throw new UsageError(`--${name} ${(cause as Error).message}, got ${JSON.stringify(text)}`, { cause });
    }
  }
  return values as FlagValues<F>;
}

export function usageOf(program: string, flags: Flags): string {
  const lines = Object.entries(flags).map(
    ([name, flag]) => `  --${name}${flag.default && `=${flag.default}`}\n        ${flag.help}\n`,
  );
  return `Usage: ${program} [flags]\n\n${lines.join('')}`;
}
