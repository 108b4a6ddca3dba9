import { sameJson } from '../../support/equality';
import { keeperOf } from '../../api/game-server-set/keeper';
import type { GameServerSet } from '../../api/game-server-set/schema';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import type { Pending } from '../../network/provider';
import { providerOf } from '../../network/providers';
import { planSet } from '../../network/set-plan';
import type { Manager } from '../../runtime/manager';
import type { Next, Queue } from '../../runtime/queue';
import type { ClusterView } from './cluster-view';
import { Dependencies } from './dependencies';
import { inputsOf } from './servers';
import { perform } from './writes';

/** So that one set's thousand Services do not hold up another set. */
const MAX_WRITES_PER_PASS = 50;
/** Gathers the changes of many pods and Services into one pass. */
const GATHER_MS = 100;

/** Keeps the objects that the servers of a set share. */
export class SetNetworks {
  private readonly problems = new Map<string, Pending>();
  private readonly dependencies: Dependencies;
  private readonly queue: Queue;

  constructor(
    private readonly manager: Manager,
    private readonly cluster: ClusterView,
    private readonly options: { readonly retryMs: number; readonly changed: (setKey: string) => void },
  ) {
    this.queue = manager.control({ name: 'network-set', workers: 2, reconcile: (key) => this.reconcile(key) });
    const soon = (key: string): void => this.queue.add(key, { delayMs: GATHER_MS });
    this.dependencies = new Dependencies(cluster, soon);
    cluster.sets.onChange((now, before) => {
      if (shares(now) || shares(before) || now?.metadata.finalizers) soon(keyOf((now ?? before)!.metadata));
    });
    cluster.workloads.onChange((now, before) => {
      const key = keyOf((now ?? before)!.metadata);
      if (shares(cluster.sets.get(key)) && keeperOf(now)?.uid !== keeperOf(before)?.uid) soon(key);
    });
    cluster.pods.onChange((now, before) => {
      const key = setKeyOf((now ?? before)!) ?? '';
      if (shares(cluster.sets.get(key)) && inputsOf(now) !== inputsOf(before)) soon(key);
    });
  }

  problemOf(setKey: string): Pending | undefined {
    return this.problems.get(setKey);
  }

  private async reconcile(key: string): Promise<Next> {
    const { cluster } = this;
    const onRead = this.dependencies.begin(key);
    const set = cluster.sets.get(key);
    if (!set) {
      this.problems.delete(key);
      return { on: 'change' };
    }
    const { name, namespace } = set.metadata;
    const lookup = cluster.lookupIn(namespace, onRead);
    const plan = planSet({
      ...lookup,
      set,
      keeper: keeperOf(cluster.workloads.get(key)),
      pods: cluster.podsOfSet.get(key),
      reader: cluster.reader,
      labelled: (resource, label) =>
        (cluster.cacheOf(resource)?.values() ?? [])
          .filter(({ metadata }) => metadata.namespace === namespace && metadata.labels?.[label] === name)
          .flatMap(({ metadata }) => lookup.find(resource, metadata.name) ?? []),
    });
    const problem = (await perform(this.manager.kube, plan.writes.slice(0, MAX_WRITES_PER_PASS))) ?? plan.problem;
    const isNews = !sameJson(problem, this.problems.get(key));
    if (problem) this.problems.set(key, problem);
    else this.problems.delete(key);
    if (isNews) this.options.changed(key);
    return problem ? { on: 'timer', afterMs: this.options.retryMs } : { on: 'change' };
  }
}

function shares(set: Stored<GameServerSet> | undefined): boolean {
  return providerOf(set?.spec.network?.networkType ?? '')?.sharedObjects !== undefined;
}
