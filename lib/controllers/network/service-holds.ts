import type { Service } from 'kubernetes-types/core/v1';
import type { EndpointSlice } from 'kubernetes-types/discovery/v1';
import { EndpointSlices, Services } from '../../api/kubernetes/resources';
import { sameJson } from '../../support/equality';
import { keeperOf } from '../../api/game-server-set/keeper';
import { GameServerSets } from '../../api/game-server-set/schema';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { SERVICE_WEBHOOK } from '../../api/platform/game-manager';
import { HELD_LABEL } from '../../api/protection';
import { keyOf, type KubeObject, type Stored } from '../../api/kubernetes/object';
import { heldSlicesOf, SERVICE_NAME_LABEL, SLICE_MANAGER } from '../../network/held-endpoints';
import {
  DELETE_AT_ANNOTATION,
  deletionNotice,
  deletionRefusal,
  heldUntilMs,
  holdOf,
  setServedBy,
  type Surroundings,
} from '../../network/service-hold';
import { isStableService } from '../../network/stable-service';
import { changesTo } from '../../api/kubernetes/metadata-patch';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import type { ClusterView } from './cluster-view';

function serviceKeyOf({ metadata }: KubeObject): string {
  return keyOf({ namespace: metadata?.namespace, name: metadata?.labels?.[SERVICE_NAME_LABEL] ?? '' });
}

/** Keeps a set's stable or headless Service at work until the set has drained, and then deletes an unused load balancer. */
export function registerServiceHolds(manager: Manager, cluster: ClusterView): void {
  const { kube, clock } = manager;
  const surroundingsOf = (service: Service): Surroundings => {
    const key = setServedBy(service) ?? '';
    return {
      set: cluster.sets.get(key),
      pods: cluster.podsOfSet.get(key),
      keeper: keeperOf(cluster.workloads.get(key)),
    };
  };
  manager.admit<Service>(SERVICE_WEBHOOK, ({ object }) => {
    const message = deletionRefusal(object, surroundingsOf(object));
    return { errors: message ? [{ path: [], message }] : [] };
  });

  // With no provider that writes Services, the manager has no right to them.
  const services = cluster.cacheOf(Services);
  if (!services) return;
  const servicesOfSet = services.index((service) => setServedBy(service as Service));
  const slices = manager.watch(EndpointSlices, { labelSelector: `${SLICE_MANAGER.label}=${SLICE_MANAGER.value}` });
  const slicesOfService = slices.index(serviceKeyOf);

  const events = manager.events('network-controller');
  const queue = manager.control({ name: 'service-hold', reconcile });
  const wake = (setKey = ''): void => servicesOfSet.get(setKey).forEach(({ metadata }) => queue.add(keyOf(metadata)));
  services.onChange((now, before) => {
    const service = (now ?? before) as Stored<Service>;
    if (service.metadata.labels?.[HELD_LABEL] ?? setServedBy(service)) queue.add(keyOf(service.metadata));
  });
  slices.onChange((now, before) => queue.add(serviceKeyOf((now ?? before)!)));
  cluster.sets.onChange((now, before) => wake(keyOf((now ?? before)!.metadata)));
  cluster.workloads.onChange((now) => now && wake(keyOf(now.metadata)));
  cluster.pods.onChange((now, before) => {
    for (const service of servicesOfSet.get(setKeyOf((now ?? before)!) ?? ''))
      if (service.metadata.deletionTimestamp ?? isStableService(service as Service)) queue.add(keyOf(service.metadata));
  });

  async function reconcile(key: string): Promise<Next> {
    const service = services?.get(key) as Stored<Service> | undefined;
    if (!service) {
      await syncSlices(key, []);
      return { on: 'change' };
    }
    const surroundings = surroundingsOf(service);
    const nowMs = clock.now();
    const leftMs = heldUntilMs(service, surroundings) - nowMs;
    await syncSlices(key, leftMs > 0 ? heldSlicesOf(service, surroundings) : []);
    const deleteAt = await syncHold(service, surroundings, nowMs);
    if (deleteAt) return deleteWhenDue(service, Date.parse(deleteAt) - nowMs);
    return leftMs > 0 && leftMs < Infinity ? { on: 'timer', afterMs: leftMs } : { on: 'change' };
  }

  async function syncSlices(serviceKey: string, wanted: readonly EndpointSlice[]): Promise<void> {
    const found = new Map(slicesOfService.get(serviceKey).map((slice) => [slice.metadata.name, slice]));
    for (const slice of wanted) {
      const { endpoints, ports, metadata: { name = '', ownerReferences } = {} } = slice;
      const present = found.get(name);
      found.delete(name);
      if (!present) await kube.createIfAbsent(EndpointSlices, slice);
      else if (!sameJson([present.endpoints, present.ports ?? []], [endpoints, ports]))
        await kube.patchIfUnchanged(EndpointSlices, present, { metadata: { ownerReferences }, endpoints, ports });
    }
    for (const { metadata } of found.values()) await kube.delete(EndpointSlices, metadata, metadata);
  }

  /** Gives the time of the Service's deletion, if it has one. */
  async function syncHold(
    service: Stored<Service>,
    surroundings: Surroundings,
    nowMs: number,
  ): Promise<string | undefined> {
    const { metadata } = service;
    const mayBeDeleted = !surroundings.set && metadata.labels?.[HELD_LABEL] === 'load-balancer';
    const hold = holdOf(mayBeDeleted ? await withManagedFields(service) : service, surroundings, nowMs);
    if (!hold) return undefined;
    const { finalizers } = hold;
    const marks = changesTo(metadata, hold);
    if (marks ?? !sameJson(finalizers, metadata.finalizers ?? []))
      await kube.patchIfUnchanged(Services, service, { metadata: { ...marks, finalizers } });
    const newStamp = marks?.annotations?.[DELETE_AT_ANNOTATION];
    if (newStamp) events.warning(Services, service, 'DeletionScheduled', deletionNotice(metadata.name, newStamp));
    return hold.annotations[DELETE_AT_ANNOTATION] ?? undefined;
  }

  /** The cache drops managedFields, which tell whether the user has applied a keep mark. A list needs no further right. */
  async function withManagedFields(service: Stored<Service>): Promise<Stored<Service>> {
    const { namespace, name } = service.metadata;
    const [live] = await kube.list(Services, { namespace, fieldSelector: `metadata.name=${name}` });
    return { ...service, metadata: { ...service.metadata, managedFields: live?.metadata.managedFields } };
  }

  async function deleteWhenDue({ metadata }: Stored<Service>, leftMs: number): Promise<Next> {
    if (leftMs > 0) return { on: 'timer', afterMs: leftMs };
    // The cache may not show yet a set that has returned. That set has the Service's name.
    if (!(await kube.get(GameServerSets, metadata))) await kube.delete(Services, metadata, metadata);
    return { on: 'change' };
  }
}
