import { parse } from 'smol-toml';
import { isJsonObject } from '../support/json';
import { decodeText } from '../support/saved-text';
import {
  type PortRange,
  type PortRangeName,
  PROVIDER_NAMES,
  type ProviderConfig,
  providerConfig,
  RANGE_NAMES,
  rangeProblem,
  RANGES,
} from './config';
import { hint } from './settings/parse';

const RANGE_KEYS = ['min_port', 'max_port', 'block_ports'];

const KNOWN_KEYS = [
  ...PROVIDER_NAMES.map((name) => `${name}.enable`),
  // OpenKruiseGame's default file has a range for Tencent, which is accepted and not used.
  ...[...RANGE_NAMES.map((name) => RANGES[name].table), 'tencentcloud.clb'].flatMap((table) =>
    RANGE_KEYS.map((key) => `${table}.${key}`),
  ),
];

/** Parses the TOML file of `--provider-config`. Missing keys keep their defaults. Throws on an invalid file. */
export function parseProviderConfig(file: Buffer): ProviderConfig {
  const values = new Map(leavesOf(parse(decodeText(file))));
  for (const [key, value] of values) {
    if (!KNOWN_KEYS.includes(key)) throw new Error(`${key} is no setting; ${hint(key, KNOWN_KEYS)}`);
    const [needed, fits] = key.endsWith('.enable')
      ? ['true or false', typeof value === 'boolean']
      : key.endsWith('.block_ports')
        ? ['a list of ports', Array.isArray(value)]
        : ['a port number', typeof value === 'number'];
    if (!fits) throw new Error(`${key} must be ${needed}, got ${JSON.stringify(value)}`);
  }
  const { providers } = providerConfig();
  return providerConfig({
    providers: PROVIDER_NAMES.filter((name) => values.get(`${name}.enable`) ?? providers.includes(name)),
    portRanges: Object.fromEntries(RANGE_NAMES.map((name) => [name, rangeIn(values, name)])),
  });
}

function rangeIn(values: ReadonlyMap<string, unknown>, name: PortRangeName): PortRange {
  const { table, maxExcluded, atMost, ...usual } = RANGES[name];
  const min = (values.get(`${table}.min_port`) as number | undefined) ?? usual.min;
  const written = values.get(`${table}.max_port`) as number | undefined;
  const max = written === undefined ? usual.max : written - (maxExcluded ? 1 : 0);
  const blocked =
    (values.get(`${table}.block_ports`) as number[] | undefined) ??
    usual.blocked?.filter((port) => port >= min && port <= max);
  const problem = rangeProblem({ min, max, blocked }, atMost);
  if (problem) throw new Error(`[${table}] ${problem}`);
  return { min, max, blocked };
}

function leavesOf(table: object, prefix = ''): [string, unknown][] {
  return Object.entries(table).flatMap(([key, value]: [string, unknown]): [string, unknown][] =>
    isJsonObject(value) && !(value instanceof Date) ? leavesOf(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );
}
