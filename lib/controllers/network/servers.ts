import type { Pod } from 'kubernetes-types/core/v1';
import { isTrue } from '../../api/kubernetes/conditions';
import { keeperOf } from '../../api/game-server-set/keeper';
import { Annotation, Label } from '../../api/game-server/keys';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { keyOf, type KubeObject, refOf, type Stored } from '../../api/kubernetes/object';
import type { PortClaim } from '../../api/network/port-claim';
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

/** Port claims are normally released on watch events. This periodic retry covers a missed event. */
const SWEEP_MS = 5 * 60_000;

/** Reconciles each server's port claims and network objects. A key is a server's name, even if it has no pod. */
export class ServerNetworks {
  /** Servers that found no free port. They are requeued when a port is released. */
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
    this.dependencies = new Dependencies(cluster);

    const isInScope = ({ spec }: PortClaim): boolean => (manager.namespace ?? spec.namespace) === spec.namespace;
    const builder = manager
      .control({ name: 'network', workers: 8, reconcile: (key) => this.reconcile(key) })
      .watchesKeys(this.dependencies)
      .for(cluster.pods, {
        when: (now, before) => (hasObjects(now) || hasObjects(before)) && inputsOf(now) !== inputsOf(before),
      })
      .watches(this.book.claims, (portClaim) => (isInScope(portClaim) ? holderOf(portClaim) : undefined))
      .watches(this.book.claims, () => this.starved, { when: (now) => !now });
    for (const { cache } of cluster.watched.filter(({ byServer }) => byServer)) {
      builder.watches(cache, serverKeyOf).watches(cache, () => this.starved, {
        when: (now, before) => this.starved.size > 0 && freesPort(now, before),
      });
    }
    this.queue = builder;
  }

  /** Re-evaluates a pod's network after a change to something other than the pod or its network objects. */
  revisit(pod: Stored<Pod>): void {
    const key = keyOf(pod.metadata);
    if (hasObjects(pod)) this.queue.add(key);
    else this.options.changed(key);
  }

  /** The server's current plan. If the API server refused the last write, the result reports that refusal. */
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

  /** Does one step. Each write causes a watch event, which requeues the key for the next step. */
  private async reconcile(key: string): Promise<Next> {
    const pod = this.cluster.pods.get(key);
    const { claim, writes, release, outcome } = this.plan(key, pod, this.dependencies.begin(key));
    const reason = outcome && 'reason' in outcome ? outcome.reason : undefined;
    if (reason === 'PortsExhausted') this.starved.add(key);
    else this.starved.delete(key);

    await this.book.claim(key, claim).catch((error: unknown) => {
      // Other servers saw these ports as taken while the port claims were being created.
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
    // Poll, because no watch event reports that a quota has room again or that a CRD has been installed.
    if (refusal || reason === 'KindNotInstalled') return { on: 'timer', afterMs: this.options.retryMs };
    return !pod && this.book.claimedBy(key).length > 0 ? { on: 'timer', afterMs: SWEEP_MS } : { on: 'change' };
  }

  private feedStarved(): void {
    for (const key of this.starved) this.queue.add(key);
  }
}

function freesPort(now: KubeObject | undefined, before: KubeObject | undefined): boolean {
  const stillInUse = now ? portsInUse(now) : [];
  return before !== undefined && portsInUse(before).some((port) => !stillInUse.includes(port));
}

/** A network type without objects, such as HostPort, is read from the pod and needs no reconcile. */
function hasObjects(pod: Stored<Pod> | undefined): boolean {
  const provider = providerOf(pod?.metadata.annotations?.[Annotation.networkType] ?? '');
  return Boolean(provider?.owns ?? provider?.reads);
}

/** The fields of a pod that its network objects depend on. */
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
