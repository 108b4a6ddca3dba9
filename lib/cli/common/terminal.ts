import type { Readable, Writable } from 'node:stream';

type Environment = Readonly<Record<string, string | undefined>>;

const STYLES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] };

export type Style = keyof typeof STYLES;

/** Standard output or standard error. */
export interface Output {
  readonly isTerminal: boolean;
  write(text: string): void;
  line(text?: string): void;
  /** The text in colour on a terminal, and unchanged anywhere else or under NO_COLOR. */
  paint(style: Style, text: string): string;
}

/** The environment and standard streams of the process, as a command sees them. */
export interface Terminal {
  readonly env: Environment;
  readonly stdin: Readable & { readonly isTTY?: boolean };
  /** For the result, which a script may read. */
  readonly out: Output;
  /** For progress, questions and errors. */
  readonly err: Output;
}

export function outputTo(stream: Writable & { readonly isTTY?: boolean }, env: Environment): Output {
  const isTerminal = stream.isTTY === true && env.TERM !== 'dumb';
  const coloured = isTerminal && !env.NO_COLOR;
  return {
    isTerminal,
    write: (text) => void stream.write(text),
    line: (text = '') => void stream.write(`${text}\n`),
    paint: (style, text) => (coloured ? `\x1b[${STYLES[style][0]}m${text}\x1b[${STYLES[style][1]}m` : text),
  };
}
