import type { Worlds } from '../../api/backup';
import { sameJson } from '../../support/equality';
import type { GameServerSet } from '../../api/game-server-set/schema';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { GAME_SERVER_SET_WEBHOOK } from '../../api/platform/game-manager';
import { BUDGET_LABEL, PROTECTION_FINALIZER } from '../../api/protection';
import { keyOf, type Ref, type Stored } from '../../api/kubernetes/object';
import type { NetworkProviderName } from '../../network/config';
import { decideHandOver, type HandOver } from './policy/scale-plan';
import type { Manager } from '../../runtime/manager';
import { review } from './checks';
import { reconcile } from './reconcile';
import { SetCaches } from './set-caches';

export interface GameServerSetOptions {
  readonly workers: number;
  readonly worlds: Worlds;
  readonly providers: readonly NetworkProviderName[];
}

/** Changes to a set's pods and servers within this time share one status write. */
const COALESCE_MS = 200;

/** Hands each set to its workload, and reports on it. The result tells what it would decide for a set now. */
export function registerGameServerSets(
  manager: Manager,
  { workers, providers, worlds }: GameServerSetOptions,
): (set: Stored<GameServerSet>) => HandOver {
  const caches = new SetCaches(manager);
  const { kube, clock } = manager;
  const context = {
    caches,
    kube,
    clock,
    providers,
    worlds,
    notes: new Map(),
    events: manager.events('gameserverset-controller'),
  };
  const queue = manager.control({ name: 'gameserverset', workers, reconcile: (key) => reconcile(key, context) });
  const soon = (key: string | undefined): void => void (key && queue.add(key, { delayMs: COALESCE_MS }));
  const keyOfEither = (...objects: ({ metadata: Ref } | undefined)[]): string => keyOf(objects.find(Boolean)!.metadata);

  caches.sets.onChange((now, before) => {
    const gistOf = (set: typeof now): unknown => [set?.metadata.generation, set?.metadata.finalizers];
    const onlyStatus = now !== before && sameJson(gistOf(now), gistOf(before));
    queue.add(keyOfEither(now, before), { delayMs: onlyStatus ? COALESCE_MS : 0 });
  });
  caches.workloads.onChange((now, before) => soon(keyOfEither(now, before)));
  worlds.onChange((key) => queue.add(key));
  caches.markers.onChange((now, before) => soon(keyOfEither(now, before)));
  caches.pods.onChange((now, before) => [now, before].map((pod) => pod && setKeyOf(pod)).forEach(soon));
  caches.servers.onChange((now, before) => {
    const key = setKeyOf((now ?? before)!);
    const isKilled = now?.spec.opsState === 'Kill' && before?.spec.opsState !== 'Kill';
    if (key && isKilled) queue.add(key, { urgent: true });
    else soon(key);
  });

  const protectedIn = caches.sets.index(({ metadata }) =>
    metadata.finalizers?.includes(PROTECTION_FINALIZER) ? metadata.namespace : undefined,
  );
  caches.budgets.onChange((now, before) => {
    if (now && before && now.metadata.generation === before.metadata.generation) return;
    const { namespace = '', labels } = (now ?? before)!.metadata;
    const owner = labels?.[BUDGET_LABEL];
    if (owner) soon(keyOf({ namespace, name: owner }));
    else for (const { metadata } of protectedIn.get(namespace)) soon(keyOf(metadata));
  });

  manager.admit(GAME_SERVER_SET_WEBHOOK, review(providers));
  return (set) => decideHandOver(set, caches.workloads.get(keyOf(set.metadata)), caches.membersOf(set.metadata));
}
