import { randomUUID } from 'node:crypto';
import { allocationOn } from '../../api/allocation';
import { Pods } from '../../api/kubernetes/resources';
import { type GameServer, GameServers } from '../../api/game-server/schema';
import type { Stored } from '../../api/kubernetes/object';
import { bindingOf, endNews, endOf, type Hosting, isOrphaned } from '../allocation/policy/match';
import type { Context } from './context';

type Server = Stored<GameServer>;

/** Ends an allocation whose game has gone, and records where one runs. Undefined if the cache of pods is behind. */
export async function followMatch(
  hosting: Hosting & { server: Server },
  context: Context,
): Promise<Server | undefined> {
  const { kube, clock, events } = context;
  const { spec, server, pod } = hosting;
  if (!isOrphaned(hosting)) {
    const patch = bindingOf(hosting, randomUUID(), clock.now());
    return patch ? kube.patchIfUnchanged(GameServers, server, patch) : server;
  }
  const isHostKnown = pod?.metadata.uid === allocationOn(server)?.host;
  if (!isHostKnown && !isOrphaned({ server, pod: await kube.get(Pods, server.metadata) })) return undefined;
  const ended = await kube.patchIfUnchanged(GameServers, server, endOf(server, spec.gameServerTemplate?.metadata));
  const { type, reason, message } = endNews(hosting);
  events[type](GameServers, server, reason, message);
  return ended;
}
