import { type GameServer, GameServers } from '../../api/game-server';
import { GameServerSets } from '../../api/game-server-set';
import { Label } from '../../api/game-server/keys';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { Pods } from '../../api/kubernetes/resources';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { sameJson } from '../../support/equality';
import { type ActionInputs, planActions } from './policy/actions';
import { qualitiesOf } from './policy/marker';
import { qualityConditionsOf } from './policy/record';
import { isServerOf } from './policy/server-pod';

/** Runs the actions of service qualities, once for each change of a verdict. */
export function registerServiceQualities(manager: Manager): void {
  const { kube, clock } = manager;
  const events = manager.events('gameserver-controller');
  const sets = manager.watch(GameServerSets);
  const servers = manager.watch(GameServers);
  const serversOfSet = servers.index(setKeyOf);
  const pods = manager.watch(Pods, { labelSelector: Label.ownerSet });

  const ifProbed = (key: string): string | undefined => {
    const server = servers.get(key);
    const set = server && sets.get(setKeyOf(server) ?? '');
    return set?.spec.serviceQualities?.length || server?.status?.serviceQualitiesConditions ? key : undefined;
  };
  manager
    .control({ name: 'service-quality', workers: 10, reconcile })
    .watches(pods, (_, key) => ifProbed(key))
    .watches(servers, (_, key) => ifProbed(key))
    .watches(sets, (_, key) => serversOfSet.get(key).map(({ metadata }) => ifProbed(keyOf(metadata))), {
      when: (now, before) => now !== undefined && !sameJson(now.spec.serviceQualities, before?.spec.serviceQualities),
    });

  async function reconcile(key: string): Promise<Next> {
    const found = servers.get(key);
    const set = found && sets.get(setKeyOf(found) ?? '');
    const pod = pods.get(key);
    if (!found || !set || (pod && !isServerOf(found, pod))) return { on: 'change' };

    const qualities = qualitiesOf(set);
    const server = pod ? await applyActions({ qualities, server: found, pod, nowMs: clock.now() }) : found;
    const conditions = server && qualityConditionsOf(qualities, server, pod);
    if (server && !sameJson(conditions, server.status?.serviceQualitiesConditions)) {
      const status = { serviceQualitiesConditions: conditions ?? null };
      await kube.patchIfUnchanged(GameServers, server, { status }, { subresource: 'status' });
    }
    return { on: 'change' };
  }

  /** Applies the actions. Returns the updated server, or undefined if it no longer exists. */
  async function applyActions(cached: ActionInputs): Promise<Stored<GameServer> | undefined> {
    const cachedPlan = planActions(cached);
    // Read from the API server, because the cache drops managedFields, which record when opsState was set.
    const server = cachedPlan?.contestsOpsState ? await kube.get(GameServers, cached.server.metadata) : cached.server;
    if (server?.metadata.uid !== cached.server.metadata.uid) return undefined;
    const plan = server === cached.server ? cachedPlan : planActions({ ...cached, server });
    if (!plan) return server;
    const written = await kube.patchIfUnchanged(GameServers, server, plan.patch);
    for (const { reason, message } of plan.warnings) events.warning(GameServers, server, reason, message);
    for (const { reason, message } of plan.notes) events.normal(GameServers, server, reason, message);
    return written;
  }
}
