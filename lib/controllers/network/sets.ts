import type { GameServerSet } from '../../api/game-server-set';
import { workloadOwnerOf } from '../../api/game-server-set/workload-owner';
import type { Stored } from '../../api/kubernetes/object';
import { setKeyOf } from '../../api/kubernetes/ownership';
import type { NetworkPending } from '../../network/provider';
import { providerOf } from '../../network/providers';
import { planSet } from '../../network/set-plan';
import { changed } from '../../runtime/builder';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { sameJson } from '../../support/equality';
import type { ClusterView } from './cluster-view';
import { Dependencies } from './dependencies';
import { inputsOf } from './servers';
import { applyWrites } from './writes';

/** Limits a pass, so that a set with a thousand Services does not delay other sets. */
const MAX_WRITES_PER_PASS = 50;
/** Batches the changes of many pods and Services into one reconcile. */
const BATCH_DELAY_MS = 100;

/** Reconciles the network objects that the servers of a set share. */
export class SetNetworks {
  private readonly problems = new Map<string, NetworkPending>();
  private readonly dependencies: Dependencies;

  constructor(
    private readonly manager: Manager,
    private readonly cluster: ClusterView,
    private readonly options: { readonly retryMs: number; readonly changed: (setKey: string) => void },
  ) {
    this.dependencies = new Dependencies(cluster);

    const delayMs = BATCH_DELAY_MS;
    const ifSharing = (key = ''): string | undefined => (shares(cluster.sets.get(key)) ? key : undefined);
    manager
      .control({ name: 'network-set', workers: 2, reconcile: (key) => this.reconcile(key) })
      .watchesKeys(this.dependencies, (key) => key, { delayMs })
      .for(cluster.sets, {
        delayMs,
        when: (now, before) => shares(now) || shares(before) || !!now?.metadata.finalizers,
      })
      .watches(cluster.workloads, (_, key) => ifSharing(key), {
        delayMs,
        when: changed((workload) => workloadOwnerOf(workload)?.uid),
      })
      .watches(cluster.pods, setKeyOf, {
        delayMs,
        // Most sets share nothing, so test that before comparing the pods.
        when: (now, before) => !!ifSharing(setKeyOf(now ?? before ?? {})) && inputsOf(now) !== inputsOf(before),
      });
  }

  problemOf(setKey: string): NetworkPending | undefined {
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
      workloadOwner: workloadOwnerOf(cluster.workloads.get(key)),
      pods: cluster.podsOfSet.get(key),
      reader: cluster.reader,
      podDefaults: cluster.podDefaults,
      labelled: (resource, label) =>
        (cluster.cacheOf(resource)?.values() ?? [])
          .filter(({ metadata }) => metadata.namespace === namespace && metadata.labels?.[label] === name)
          .flatMap(({ metadata }) => lookup.find(resource, metadata.name) ?? []),
    });
    const problem = (await applyWrites(this.manager.kube, plan.writes.slice(0, MAX_WRITES_PER_PASS))) ?? plan.problem;
    const hasChanged = !sameJson(problem, this.problems.get(key));
    if (problem) this.problems.set(key, problem);
    else this.problems.delete(key);
    if (hasChanged) this.options.changed(key);
    return problem ? { on: 'timer', afterMs: this.options.retryMs } : { on: 'change' };
  }
}

function shares(set: Stored<GameServerSet> | undefined): boolean {
  return providerOf(set?.spec.network?.networkType ?? '')?.sharedObjects !== undefined;
}
