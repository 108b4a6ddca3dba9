import type { Logger } from '../../runtime/log';
import { UsageError } from './flags';

/** Aborts on the first SIGTERM or SIGINT. A second signal ends the process at once. */
export function stopSignal(log: Logger): AbortSignal {
  const stop = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.on(signal, () => {
      if (stop.signal.aborted) process.exit(1);
      log.info('Shutting down', { signal });
      stop.abort();
    });
  }
  return stop.signal;
}

/** Exits once standard output has been flushed, so that the last log line is not lost. */
export function exit(status: number): void {
  process.exitCode = status;
  process.stdout.write('', () => process.exit(status));
}

export function exitWith(error: unknown, entry: string, log: Logger): void {
  if (error instanceof UsageError) process.stderr.write(`${entry}: ${error.message}\n`);
  else log.error('Cannot go on', { error });
  exit(error instanceof UsageError ? 2 : 1);
}
