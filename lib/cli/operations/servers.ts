import { type GameServer, GameServers } from '../../api/game-server';
import { Label } from '../../api/game-server/keys';
import type { Stored } from '../../api/kubernetes/object';
import { type Endpoint, endpointsOf } from '../../api/network/endpoints';
import { firstAddress } from '../../api/network/first-address';
import type { Players } from '../../api/probes/players';
import type { DrainNotice } from '../../api/protection';
import type { Kube, Selection } from '../../runtime/kube/client';
import { type Cell, printTable } from '../common/print';
import type { Output, Style } from '../common/terminal';
import { listAny } from './access';

/** A server as the commands show it, in tables and in JSON. */
export interface ServerRow {
  readonly namespace: string;
  readonly name: string;
  readonly set: string;
  readonly state: string;
  readonly opsState: string;
  readonly players?: Players | undefined;
  readonly addresses: readonly Endpoint[];
  readonly node?: string | undefined;
  readonly drain?: DrainNotice | undefined;
}

export function rowOf({ metadata, spec, status }: Stored<GameServer>): ServerRow {
  const addresses = endpointsOf(status?.networkStatus?.externalAddresses ?? []);
  return {
    namespace: metadata.namespace ?? '',
    name: metadata.name,
    set: metadata.labels?.[Label.ownerSet] ?? '',
    state: status?.currentState ?? 'Creating',
    opsState: spec?.opsState ?? 'None',
    players: status?.shardkit?.players,
    addresses,
    node: metadata.labels?.[Label.nodeName],
    drain: status?.shardkit?.drain,
  };
}

export function formatEndpoint({ host, port, protocol, name = '' }: Endpoint): string {
  const address = firstAddress([{ ip: '', endPoint: host, ports: [{ name, port }] }]) ?? host;
  return port !== undefined && protocol && !name.startsWith('/') ? `${address}/${protocol}` : address;
}

const { compare } = new Intl.Collator('en', { numeric: true });

export function byName(a: { namespace: string; name: string }, b: typeof a): number {
  return compare(a.namespace, b.namespace) || compare(a.name, b.name);
}

export async function readServers(kube: Kube, selection: Selection): Promise<ServerRow[]> {
  return (await listAny(kube, GameServers, selection)).map(rowOf).sort(byName);
}

function playersCell(players: Players | undefined): string {
  if (!players) return '';
  return `${players.count ?? '?'}${players.capacity === undefined ? '' : `/${players.capacity}`}`;
}

const STATE_STYLES = new Map<string, Style>([
  ['Ready', 'green'],
  ['Crash', 'red'],
]);

export function printServers(output: Output, rows: readonly ServerRow[], withNamespace: boolean): void {
  if (rows.length === 0) return;
  const cells = rows.map(({ namespace, name, state, opsState, players, addresses, node, drain }): Cell[] => [
    withNamespace ? namespace : '',
    name,
    [state, STATE_STYLES.get(state) ?? 'yellow'],
    opsState,
    playersCell(players),
    addresses.map(formatEndpoint).join(','),
    node ?? '',
    drain ? `${drain.reason}, until ${drain.until}` : '',
  ]);
  printTable(output, ['NAMESPACE', 'SERVER', 'STATE', 'OPSSTATE', 'PLAYERS', 'ADDRESS', 'NODE', 'WANTED FOR'], cells);
}
