import { Label } from '../../api/game-server/keys';
import { GameServers } from '../../api/game-server/schema';
import { GameServerSets } from '../../api/game-server-set/schema';
import type { Manager } from '../../runtime/manager';

const OF_SERVERS = [
  ['count', 'shardkit_gameserver_players', 'Players on a server. Absent while unknown.'],
  ['capacity', 'shardkit_gameserver_player_capacity', 'Most players that a server takes.'],
] as const;

const OF_SETS = [
  ['count', 'shardkit_gameserverset_players', "Players on a set's servers whose count is known."],
  ['capacity', 'shardkit_gameserverset_player_capacity', 'Capacity of those servers.'],
  ['unknown', 'shardkit_gameserverset_players_unknown_servers', 'Servers of a set whose count is unknown.'],
] as const;

export function registerPlayerMetrics(manager: Manager): void {
  const [servers, sets] = [manager.watch(GameServers), manager.watch(GameServerSets)];
  for (const [field, name, help] of OF_SERVERS) {
    manager.metrics.collect({ name, help, labels: ['gsName', 'gssName', 'gsNs'] }, () =>
      servers.values().flatMap(({ metadata: { name: gsName, namespace: gsNs = '', labels }, status }) => {
        const value = status?.shardkit?.players?.[field];
        return value === undefined
          ? []
          : [{ labels: { gsName, gsNs, gssName: labels?.[Label.ownerSet] ?? '' }, value }];
      }),
    );
  }
  for (const [field, name, help] of OF_SETS) {
    manager.metrics.collect({ name, help, labels: ['gssName', 'gssNs'] }, () =>
      sets.values().flatMap(({ metadata: { name: gssName, namespace: gssNs = '' }, status }) => {
        const value = status?.shardkit?.players?.[field];
        return value === undefined ? [] : [{ labels: { gssName, gssNs }, value }];
      }),
    );
  }
}
