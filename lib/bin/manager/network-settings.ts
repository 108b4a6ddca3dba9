import { existsSync, readFileSync } from 'node:fs';
import { PROVIDER_CONFIG_PATH } from '../../api/platform/process';
import { type ProviderConfig, providerConfig } from '../../network/config';
import { parseProviderConfig } from '../../network/config-file';
import { messageOf } from '../../runtime/log';
import { flag, UsageError } from './flags';

export const networkFlags = {
  'provider-config': flag.string(PROVIDER_CONFIG_PATH, 'A TOML file that enables network types and sets port ranges.'),
};

/** Reads the provider config. If the default path has no file, the default config is used. */
export function loadProviderConfig(path: string): ProviderConfig {
  if (path === PROVIDER_CONFIG_PATH && !existsSync(path)) return providerConfig();
  try {
    return parseProviderConfig(readFileSync(path));
  } catch (error) {
    throw new UsageError(`--provider-config ${path}: ${messageOf(error)}`);
  }
}

/** The network retry interval and total wait, from the environment variables that OpenKruiseGame uses. */
export function networkTiming(): { retryMs: number | undefined; totalWaitMs: number | undefined } {
  return {
    retryMs: secondsFromEnvAsMs('NETWORK_PROBE_INTERVAL_TIME'),
    totalWaitMs: secondsFromEnvAsMs('NETWORK_TOTAL_WAIT_TIME'),
  };
}

function secondsFromEnvAsMs(variable: string): number | undefined {
  const seconds = process.env[variable];
  if (!seconds) return undefined;
  if (/^[1-9]\d*$/.test(seconds)) return Number(seconds) * 1000;
  throw new UsageError(`${variable} must be a whole number of seconds, 1 or more, got ${JSON.stringify(seconds)}`);
}
