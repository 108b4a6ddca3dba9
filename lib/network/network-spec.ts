import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import { sameJson } from '../support/equality';
import type { FieldError } from '../support/field-error';
import type { NetworkSpec } from '../api/game-server-set/schema';
import type { NetworkProviderName } from './config';
import type { AnyProvider } from './provider';
import { providerOf, PROVIDERS } from './providers';
import { entriesOf, type Findings, hint, type Reading, readSettings } from './settings/reading';

// Parsing and validation of a set's `network` block. Nothing here reads the cluster.

/** The network types of OpenKruiseGame that shardkit lacks, each with the type that is most like it. */
const MISSING_TYPES = new Map([['AlibabaCloud-AutoNLBs-V3', 'AlibabaCloud-AutoNLBs-V2']]);

export interface ReadNetwork extends Reading {
  readonly provider: AnyProvider;
}

/** Omit `enabled` if the platform's providers are not known. */
export function readNetwork(
  { networkType, networkConf }: NetworkSpec,
  template?: PodTemplateSpec,
  enabled?: readonly NetworkProviderName[],
): ReadNetwork | Findings {
  const provider = providerOf(networkType);
  const refused = (message: string): Findings => ({ errors: [{ path: ['networkType'], message }], warnings: [] });
  const substitute = MISSING_TYPES.get(networkType);
  if (substitute) {
    return refused(
      `${networkType} is an OpenKruiseGame network type that shardkit lacks; use another, such as ${substitute}`,
    );
  }
  if (!provider) {
    const types = PROVIDERS.map(({ type }) => type);
    return refused(`${JSON.stringify(networkType)} is no network type; ${hint(networkType, types)}`);
  }
  if (enabled?.includes(provider.vendor) === false) {
    return refused(`${networkType} is not enabled; add "${provider.vendor}" to the platform's network providers`);
  }
  const reading = readSettings(provider.settings, entriesOf(networkConf));
  if (reading.errors.length > 0) return { ...reading, provider };

  const pod = Array.isArray(template?.spec?.containers) ? template.spec : undefined;
  const { errors = [], warnings = [] } = provider.check?.(reading.values, pod) ?? {};
  const strangers = lenientContainers(reading.values)
    .filter((name) => pod?.containers.every((container) => container.name !== name))
    .map((name) => `AllowNotReadyContainers names "${name}", which is no container of the template`);
  const error = (message: string): FieldError => ({ path: ['networkConf'], message });
  return {
    ...reading,
    provider,
    errors: errors.map(error),
    warnings: [...reading.warnings, ...[...warnings, ...strangers].map(error)],
  };
}

/** No server can run with an error. A warning is about something ignored. Paths are relative to the block. */
export function networkFindings(
  network: NetworkSpec | undefined,
  template?: PodTemplateSpec,
  enabled?: readonly NetworkProviderName[],
): Findings {
  const { errors = [], warnings = [] } = network ? readNetwork(network, template, enabled) : {};
  return { errors, warnings };
}

export function isSound(network: ReadNetwork | Findings | undefined): network is ReadNetwork {
  return network !== undefined && 'provider' in network && network.errors.length === 0;
}

/** The containers of `AllowNotReadyContainers`. */
export function lenientContainers(values: Reading['values']): readonly string[] {
  return (values.allowNotReadyContainers as readonly string[] | undefined) ?? [];
}

export function outlivesPod({ provider, values }: ReadNetwork): boolean {
  return provider.outlivesPod?.(values) ?? values.fixed === true;
}

/** Whether the workload needs the blocker label in its in-place update hook. */
export function holdsInPlaceUpdates(network: NetworkSpec | undefined): boolean {
  const read = network && readNetwork(network);
  return isSound(read) && lenientContainers(read.values).length > 0;
}

/** Whether a server keeps its address when its pod is recreated. */
export function keepsAddress(network: NetworkSpec | undefined): boolean {
  const read = network && readNetwork(network);
  return isSound(read) && isLasting(read);
}

/** `keepsAddress` for a block that is already parsed. */
export function isLasting(network: ReadNetwork): boolean {
  return network.provider.keepsAddress?.(network.values) ?? outlivesPod(network);
}

/** The `Network` factory and props that yield exactly this block, if there are any. */
export function factoryCallOf(network: NetworkSpec): { factory: string; props: Reading['given'] } | undefined {
  const read = readNetwork(network);
  if (!isSound(read) || read.warnings.length > 0) return undefined;
  const { provider, given } = read;
  if (Object.entries(provider.settings).some(([prop, setting]) => setting.complete && !(prop in given)))
    return undefined;
  const written = Object.entries(provider.settings).flatMap(([prop, setting]) =>
    prop in given ? setting.write(given[prop]) : [],
  );
  const same = sameJson(written.length > 0 ? written : undefined, network.networkConf);
  return same ? { factory: provider.factory, props: given } : undefined;
}
