import type { Node, Pod } from 'kubernetes-types/core/v1';
import type { ServerView } from '../../api/agones-sdk/protocol';
import { type GameServer, GameServers } from '../../api/game-server';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set';
import { Label } from '../../api/game-server/keys';
import type { Stored } from '../../api/kubernetes/object';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { Nodes, Pods } from '../../api/kubernetes/resources';
import { generationChanged } from '../../runtime/builder';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';
import { isCurrentServer } from '../game-server/policy/reclaim';
import { keepNodeAddresses } from '../network';
import { type SdkGame, viewOf } from './policy/view';

/** The games that have the SDK, from the caches that every replica keeps. */
export class SdkGames {
  readonly pods: Cache<Stored<Pod>>;
  readonly servers: Cache<Stored<GameServer>>;
  private readonly sets: Cache<Stored<GameServerSet>>;
  private readonly nodes: Cache<Node>;
  private readonly watchers = new Map<string, Set<() => void>>();

  constructor(manager: Manager) {
    this.pods = manager.watch(Pods, { labelSelector: Label.ownerSet });
    this.servers = manager.watch(GameServers);
    this.sets = manager.watch(GameServerSets);
    this.nodes = manager.watch(Nodes, { transform: keepNodeAddresses });
    const notify = (key: string): void => this.watchers.get(key)?.forEach((watcher) => watcher());
    this.pods.onChange((_now, _before, key) => notify(key));
    this.servers.onChange((_now, _before, key) => notify(key));
    this.sets.onChange((now, before, setKey) => {
      if (!generationChanged(now, before)) return;
      for (const key of this.watchers.keys()) if (key.startsWith(`${setKey}-`)) notify(key);
    });
  }

  /** Undefined until the pod has its own GameServer. */
  get(key: string, server = this.servers.get(key)): SdkGame | undefined {
    const pod = this.pods.get(key);
    if (!pod || !server || !isCurrentServer(server, pod)) return undefined;
    return { pod, server, spec: this.sets.get(setKeyOf(pod) ?? '')?.spec ?? {} };
  }

  viewOf(game: SdkGame): ServerView {
    return viewOf(game, this.nodes.get(game.pod.spec?.nodeName ?? ''));
  }

  /** Calls the watcher whenever the view may have changed, until the returned function is called. */
  watch(key: string, watcher: () => void): () => void {
    const watchers = this.watchers.get(key) ?? new Set();
    this.watchers.set(key, watchers.add(watcher));
    return () => {
      watchers.delete(watcher);
      if (watchers.size === 0) this.watchers.delete(key);
    };
  }
}
