import { InvalidArgumentError, Option } from 'commander';
import { parseDurationMs } from '../../support/duration';

/** Flags take whole seconds, so a decimal point and the units below a second are refused. */
const FRACTIONAL = /\.|[mnuµ]s/;

/** Parses a flag such as `90`, `90s`, `5m` or `1h30m` into milliseconds. A number without a unit is seconds. */
export function parseDuration(text: string): number {
  const ms = parseDurationMs(text.replace(/\d$/, '$&s'));
  if (ms === undefined || !Number.isSafeInteger(ms) || FRACTIONAL.test(text)) {
    throw new InvalidArgumentError('Write it as 90s, 5m or 1h30m.');
  }
  return ms;
}

/** `--timeout`, in milliseconds. */
export function timeoutFlag(byDefault: string): Option {
  return new Option('--timeout <duration>', 'how long to wait, such as 90s or 1h30m')
    .argParser(parseDuration)
    .default(parseDuration(byDefault), byDefault);
}
