import { allocationOn } from '../../api/allocation';
import { sameJson } from '../../support/equality';
import { IdSet } from '../../support/id-set';
import type { GameServerSet } from '../../api/game-server-set/schema';
import { memberName } from '../../api/kubernetes/names';
import { keyOf, type KubeObject, type Ref } from '../../api/kubernetes/object';
import { idsOf } from '../game-server-set/policy/scaling';
import type { Manager } from '../../runtime/manager';
import type { GameServerOptions } from './context';
import { reconcile } from './reconcile';
import { ServerCaches } from './server-caches';

export { gameContainerShaping, registerGameContainers } from './game-container';
export { registerGameMetrics } from './metrics';
export { gamePodShaping, giveWayToOpsStates, occupiedServers } from './pod-mutator';

/** Keeps one GameServer for each game pod, and each in step with the other. */
export function registerGameServers(manager: Manager, options: GameServerOptions): void {
  const caches = new ServerCaches(manager);
  const { kube, clock, limiter } = manager;
  const context = {
    ...options,
    caches,
    kube,
    clock,
    events: manager.events('gameserver-controller'),
    warned: new Map(),
    deleted: new Map(),
  };
  const queue = manager.control({
    name: 'gameserver',
    workers: options.workers,
    limiter,
    reconcile: (key) => reconcile(key, context),
  });
  const wake = (objects: readonly { metadata: Ref }[]): void =>
    objects.forEach(({ metadata }) => queue.add(keyOf(metadata)));

  caches.pods.onChange((now, before) => wake([(now ?? before)!]));
  caches.servers.onChange((now, before) => {
    // What a person or a matchmaker has just said goes ahead of copying statuses.
    const urgent = !!now && !!before && now.metadata.generation !== before.metadata.generation;
    if (urgent) limiter.giveWay();
    queue.add(keyOf((now ?? before)!.metadata), { urgent });
    if (!now && allocationOn(before!)) context.deleted.set(keyOf(before!.metadata), before);
    if (!now) context.warned.delete(before!.metadata.uid);
  });
  options.networks.onChange((key) => queue.add(key));

  caches.sets.onChange((now, before) => {
    if (now && !sameJson(passedOn(now), before && passedOn(before))) wake(caches.membersOf(now.metadata));
  });
  caches.workloads.onChange((now, before) => {
    if (!now) return;
    const { namespace, name, uid, generation, ownerReferences } = now.metadata;
    if (uid !== before?.metadata.uid || !sameJson(ownerReferences, before.metadata.ownerReferences)) {
      return wake(caches.membersOf(now.metadata));
    }
    if (generation === before.metadata.generation) return;
    const [ids, earlier] = [now, before].map(({ spec }) => idsOf(spec).running) as [IdSet, IdSet];
    for (const id of ids.minus(earlier).union(earlier.minus(ids))) {
      const key = keyOf({ namespace, name: memberName(name, id) });
      if (caches.servers.get(key)) queue.add(key);
    }
  });
  caches.onSurroundingsChange(wake);
}

/** The parts of a set that reach its servers without passing through their pods. */
function passedOn({ metadata, spec }: GameServerSet & KubeObject): unknown {
  const template = spec.gameServerTemplate;
  return [
    metadata?.uid,
    metadata?.deletionTimestamp && metadata.finalizers,
    template?.metadata,
    template?.reclaimPolicy,
    spec.shardkit,
  ];
}
