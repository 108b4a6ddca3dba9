import pino from 'pino';
import { type Clock, systemClock } from './clock';

/** The fields of a log line. The field `error` may hold anything that was thrown. */
export type LogFields = Readonly<Record<string, unknown>>;

/** A structured logger. Keep each message constant, and put what varies in the fields. */
export interface Logger {
  debug(message: string, fields?: LogFields): void;
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
  error(message: string, fields?: LogFields): void;
  /** A logger that adds these fields to every line. */
  child(fields: LogFields): Logger;
}

/** OpenTelemetry's severity numbers. */
const SEVERITY = { debug: 5, info: 9, warn: 13, error: 17 } as const;
export type LogLevel = keyof typeof SEVERITY;

/** Blanks out a caller's fields that have the same names as those that pino writes. */
const WRITTEN_BY_PINO = { time: undefined, level: undefined, severity_number: undefined };

export interface LogEntry extends LogFields {
  readonly time: string;
  readonly level: string;
  readonly severity_number: number;
  readonly msg: string;
}

export interface LogOptions {
  /** @default 'info' */
  readonly level?: LogLevel;
  /** @default 'json' */
  readonly format?: 'json' | 'console';
  /** @default - standard output */
  readonly write?: (line: string) => void;
  /** Also receives every entry that is written, for example to send it to a collector. */
  readonly forward?: (entry: LogEntry) => void;
  /** Called for each line, to add fields such as the current trace id. */
  readonly context?: () => LogFields | undefined;
  readonly clock?: Clock;
}

export function createLogger(options: LogOptions = {}, bound: LogFields = {}): Logger {
  const { clock = systemClock, context, forward, format, write = (line) => process.stdout.write(line) } = options;
  const destination = {
    write(line: string): void {
      write(format === 'console' ? consoleLine(JSON.parse(line) as LogEntry) : line);
      forward?.(JSON.parse(line) as LogEntry);
    },
  };
  const output = pino(
    {
      level: options.level ?? 'info',
      base: null,
      timestamp: () => `,"time":"${new Date(clock.now()).toISOString()}"`,
      formatters: { level: (level) => ({ level: level.toUpperCase(), severity_number: SEVERITY[level as LogLevel] }) },
    },
    destination,
  );
  // pino's child loggers repeat a key that is set twice, which some log stores reject, so fields are merged here.
  const loggerWith = (inherited: LogFields): Logger => {
    const logAt =
      (level: LogLevel): Logger['info'] =>
      (msg, fields) => {
        if (!output.isLevelEnabled(level)) return;
        const own = { ...fields, ...errorFields(fields?.error, level), ...context?.() };
        const head = { ...WRITTEN_BY_PINO, msg };
        // Spread twice, so that the head and the line's own fields both come first and take precedence.
        output[level]({ ...head, ...own, ...inherited, ...own, ...head });
      };
    return {
      debug: logAt('debug'),
      info: logAt('info'),
      warn: logAt('warn'),
      error: logAt('error'),
      child: (fields) => loggerWith({ ...inherited, ...fields }),
    };
  };
  return loggerWith(bound);
}

export const silentLogger: Logger = createLogger({ level: 'error', write: () => {} });

export function messageOf(error: unknown): string {
  const { message, code } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  // A connection that failed on several addresses has a code and an empty message.
  return message || code || String(error);
}

function errorFields(error: unknown, level: LogLevel): LogFields {
  if (error === undefined) return {};
  return { error: messageOf(error), stacktrace: level === 'error' ? (error as Error | null)?.stack : undefined };
}

function consoleLine({ time, level, severity_number, msg, ...fields }: LogEntry): string {
  const pairs = Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return `${[time, level.padEnd(5), msg, ...pairs].join(' ')}\n`;
}
