import { Pods } from '../../api/kubernetes/resources';
import { sameJson } from '../../support/equality';
import { Label } from '../../api/game-server/keys';
import { type GameServer, GameServers } from '../../api/game-server/schema';
import { GameServerSets } from '../../api/game-server-set/schema';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { keyOf, type Ref, type Stored } from '../../api/kubernetes/object';
import { type ActionInputs, planActions } from './policy/actions';
import { qualitiesOf } from './policy/marker';
import { qualityConditionsOf } from './policy/record';
import { isServerOf } from './policy/server-pod';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';

/** Runs the actions of service qualities, once for each change of a verdict. */
export function registerServiceQualities(manager: Manager): void {
  const { kube, clock } = manager;
  const events = manager.events('gameserver-controller');
  const sets = manager.watch(GameServerSets);
  const servers = manager.watch(GameServers);
  const serversOfSet = servers.index(setKeyOf);
  const pods = manager.watch(Pods, { labelSelector: Label.ownerSet });
  const queue = manager.control({ name: 'service-quality', workers: 10, reconcile });

  const wake = ({ metadata }: { metadata: Ref }): void => {
    const server = servers.get(keyOf(metadata));
    const set = server && sets.get(setKeyOf(server) ?? '');
    if (set?.spec.serviceQualities?.length || server?.status?.serviceQualitiesConditions) queue.add(keyOf(metadata));
  };
  pods.onChange((now, before) => wake((now ?? before)!));
  servers.onChange((now) => now && wake(now));
  sets.onChange((now, before) => {
    if (!now || sameJson(now.spec.serviceQualities, before?.spec.serviceQualities)) return;
    serversOfSet.get(keyOf(now.metadata)).forEach(wake);
  });

  async function reconcile(key: string): Promise<Next> {
    const found = servers.get(key);
    const set = found && sets.get(setKeyOf(found) ?? '');
    const pod = pods.get(key);
    if (!found || !set || (pod && !isServerOf(found, pod))) return { on: 'change' };

    const qualities = qualitiesOf(set);
    const server = pod ? await act({ qualities, server: found, pod, nowMs: clock.now() }) : found;
    const conditions = server && qualityConditionsOf(qualities, server, pod);
    if (server && !sameJson(conditions, server.status?.serviceQualitiesConditions)) {
      const status = { serviceQualitiesConditions: conditions ?? null };
      await kube.patchIfUnchanged(GameServers, server, { status }, { subresource: 'status' });
    }
    return { on: 'change' };
  }

  /** Gives the server as it is afterwards, or undefined if it is gone. */
  async function act(cached: ActionInputs): Promise<Stored<GameServer> | undefined> {
    const draft = planActions(cached);
    // The cache drops managedFields, which tell how old the opsState is.
    const server = draft?.contestsOpsState ? await kube.get(GameServers, cached.server.metadata) : cached.server;
    if (server?.metadata.uid !== cached.server.metadata.uid) return undefined;
    const plan = server === cached.server ? draft : planActions({ ...cached, server });
    if (!plan) return server;
    const written = await kube.patchIfUnchanged(GameServers, server, plan.patch);
    for (const { reason, message } of plan.warnings) events.warning(GameServers, server, reason, message);
    for (const { reason, message } of plan.notes) events.normal(GameServers, server, reason, message);
    return written;
  }
}
