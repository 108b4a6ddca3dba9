import type { GameServer } from '../../api/game-server/schema';
import { setKeyOf } from '../../api/kubernetes/ownership';
import type { Stored } from '../../api/kubernetes/object';
import type { PlayerSum } from './policy/status';
import type { Cache } from '../../runtime/cache/watcher';

const NONE: PlayerSum = { servers: 0, count: 0, capacity: 0 };

/** Gives each set's sum, which follows every change of a server. */
export function sumPlayers(servers: Cache<Stored<GameServer>>): (setKey: string) => PlayerSum {
  const sums = new Map<string, PlayerSum>();
  const add = (server: Stored<GameServer> | undefined, sign: 1 | -1): void => {
    const { count, capacity = 0 } = server?.status?.shardkit?.players ?? {};
    const key = server && count !== undefined && setKeyOf(server);
    if (!key) return;
    const sum = sums.get(key) ?? NONE;
    if (sum.servers + sign === 0) sums.delete(key);
    else
      sums.set(key, {
        servers: sum.servers + sign,
        count: sum.count + sign * count,
        capacity: sum.capacity + sign * capacity,
      });
  };
  servers.onChange((now, before) => {
    add(before, -1);
    add(now, 1);
  });
  return (key) => sums.get(key) ?? NONE;
}
