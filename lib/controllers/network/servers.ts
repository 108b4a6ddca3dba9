import type { Pod } from 'kubernetes-types/core/v1';
import { isTrue } from '../../api/kubernetes/conditions';
import { keeperOf } from '../../api/game-server-set/keeper';
import { Annotation, Label } from '../../api/game-server/keys';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { keyOf, refOf, type Stored } from '../../api/kubernetes/object';
import { portsInUse } from '../../network/claims';
import type { Pending } from '../../network/provider';
import { providerOf } from '../../network/providers';
import { planServer, type ServerPlan } from '../../network/server-plan';
import type { Manager } from '../../runtime/manager';
import type { Next, Queue } from '../../runtime/queue';
import { type ClusterView, serverKeyOf } from './cluster-view';
import { Dependencies } from './dependencies';
import { holderOf, PortBook } from './port-book';
import { Strays } from './strays';
import { perform } from './writes';

/** Claims are released on events. This catches any that an event was missed for. */
const SWEEP_MS = 5 * 60_000;

/** Keeps each server's claims and objects. Its keys are server names, with or without a pod. */
export class ServerNetworks {
  /** Servers that found no free port, and try again when one is freed. */
  readonly starved = new Set<string>();
  private readonly refusals = new Map<string, Pending>();
  private readonly book: PortBook;
  private readonly dependencies: Dependencies;
  private readonly queue: Queue;
  private readonly strays: Strays;

  constructor(
    private readonly manager: Manager,
    private readonly cluster: ClusterView,
    private readonly options: { readonly retryMs: number; readonly changed: (key: string) => void },
  ) {
    this.book = new PortBook(manager, cluster);
    this.strays = new Strays(manager);
    this.queue = manager.control({ name: 'network', workers: 8, reconcile: (key) => this.reconcile(key) });
    this.dependencies = new Dependencies(cluster, (key) => this.queue.add(key));

    cluster.pods.onChange((now, before) => {
      const concerned = hasObjects(now) || hasObjects(before);
      if (concerned && inputsOf(now) !== inputsOf(before)) this.queue.add(keyOf((now ?? before)!.metadata));
    });
    this.book.claims.onChange((now, before) => {
      const claim = (now ?? before)!;
      if ((manager.namespace ?? claim.spec.namespace) === claim.spec.namespace) this.queue.add(holderOf(claim));
      if (!now) this.feedStarved();
    });
    for (const { cache, byServer } of cluster.watched) {
      if (!byServer) continue;
      cache.onChange((now, before) => {
        for (const object of [now, before]) {
          const key = object && serverKeyOf(object);
          if (key) this.queue.add(key);
        }
        if (this.starved.size === 0 || !before) return;
        const still = now ? portsInUse(now) : [];
        if (portsInUse(before).some((port) => !still.includes(port))) this.feedStarved();
      });
    }
  }

  /** Something other than the pod or its objects has changed. */
  revisit(pod: Stored<Pod>): void {
    const key = keyOf(pod.metadata);
    if (hasObjects(pod)) this.queue.add(key);
    else this.options.changed(key);
  }

  /** Where the server stands, with what the API server last refused in place of "being made". */
  standing(pod: Stored<Pod>): ServerPlan {
    const key = keyOf(pod.metadata);
    const plan = this.plan(key, pod);
    const refusal = plan.writes.length > 0 ? this.refusals.get(key) : undefined;
    return refusal ? { ...plan, outcome: refusal } : plan;
  }

  private plan(key: string, pod: Stored<Pod> | undefined, onRead?: (objectKey: string) => void): ServerPlan {
    const { cluster, book } = this;
    return planServer({
      ...cluster.lookupIn(refOf(key).namespace, onRead),
      pod,
      set: pod && cluster.setOf(pod),
      keeper: pod && keeperOf(cluster.workloads.get(setKeyOf(pod) ?? '')),
      node: cluster.nodes.get(pod?.spec?.nodeName ?? ''),
      owned: cluster.ownedBy(key),
      claimed: book.claimedBy(key),
      occupancy: book.occupancyFor(key),
      config: cluster.config,
      reader: cluster.reader,
    });
  }

  /** Each write shows in a cache, which brings the key back for the next step. */
  private async reconcile(key: string): Promise<Next> {
    const pod = this.cluster.pods.get(key);
    const { claim, writes, release, outcome } = this.plan(key, pod, this.dependencies.begin(key));
    const reason = outcome && 'reason' in outcome ? outcome.reason : undefined;
    if (reason === 'PortsExhausted') this.starved.add(key);
    else this.starved.delete(key);

    await this.book.claim(key, claim).catch((error: unknown) => {
      // Others counted these ports as taken while they were being claimed.
      this.feedStarved();
      throw error;
    });
    const refusal = await perform(this.manager.kube, writes);
    await this.book.release(key, release);
    if (refusal) this.refusals.set(key, refusal);
    else this.refusals.delete(key);
    if (pod && (refusal || claim.length + writes.length === 0)) this.options.changed(key);

    const graceMs = await this.strays.collect(key, pod, this.cluster.ownedBy(key));
    if (graceMs !== undefined) return { on: 'timer', afterMs: graceMs };
    // No event tells of a quota that has room again, or of a kind that has been installed.
    if (refusal || reason === 'KindNotInstalled') return { on: 'timer', afterMs: this.options.retryMs };
    return !pod && this.book.claimedBy(key).length > 0 ? { on: 'timer', afterMs: SWEEP_MS } : { on: 'change' };
  }

  private feedStarved(): void {
    for (const key of this.starved) this.queue.add(key);
  }
}

/** Types without objects, such as HostPort, are read off the pod and never reconciled. */
function hasObjects(pod: Stored<Pod> | undefined): boolean {
  const provider = providerOf(pod?.metadata.annotations?.[Annotation.networkType] ?? '');
  return Boolean(provider?.owns ?? provider?.reads);
}

/** All of a pod that its objects depend on. */
export function inputsOf(pod: Stored<Pod> | undefined): string {
  if (!pod) return '';
  const { uid, deletionTimestamp, labels = {}, annotations = {}, ownerReferences } = pod.metadata;
  return [
    uid,
    deletionTimestamp,
    ownerReferences?.[0]?.uid,
    pod.spec?.nodeName,
    pod.status?.podIP,
    isTrue(pod.status?.conditions, 'Ready'),
    labels[Label.networkDisabled],
    labels[Label.lifecycleState],
    annotations[Annotation.networkType],
    annotations[Annotation.networkConf],
  ].join('\n');
}
