import { sameJson } from '../../api/equality';
import { type Fault, formatFault } from '../../api/fault';
import { storedFaultsOf } from '../../api/validate';
import { applied } from '../../policy/plan/applied';
import type { SetPlan, Warning } from '../../policy/plan/outcome';
import { NOTHING, type Standing, supposedStanding } from '../../policy/plan/standing';
import { claimTemplatesOf, kindOf, type Subject, withReplicas } from '../../policy/plan/subject';
import { sampleSize, unknownCountWarnings } from '../../policy/plan/unknown-count';
import { successorOf } from '../../policy/plan/volumes';
import { Addresses } from './addresses';
import { ownFaults } from './refusals';
import { planOfDeletion, planOfSet } from './set-plan';
import { type Declared, setKey } from './sets';

type Sets = ReadonlyMap<string, Declared>;

export interface Report {
  /** The sets that the change affects, by namespace and name. */
  readonly sets: readonly SetPlan[];
  readonly unchanged: number;
}

/** What going from one set of manifests to another does, to servers that are just as the first describes them. */
export function planOfFiles(before: Sets, after: Sets): Report {
  const addresses = new Addresses();
  const plans = [...after].map(([key, next]): SetPlan | undefined => {
    const old = before.get(key)?.set;
    if (!old) return planOfSet(next, NOTHING, addresses);
    if (old.apiVersion === next.set.apiVersion && sameJson(old.spec, next.set.spec)) return undefined;
    const [fault] = storedFaultsOf(kindOf(old), old);
    if (fault) return warned(planOfSet(next, NOTHING, addresses), [oldIsInvalid(fault)]);
    return before.get(key)!.counted
      ? planOfSet(next, supposedStanding(old), addresses)
      : planOfSample(old, next, addresses);
  });

  const created = createdIn(after, plans);
  const removed = [...before].flatMap(([key, { set, counted }]) => {
    if (after.has(key) || storedFaultsOf(kindOf(set), set).length > 0) return [];
    return [{ ...planOfDeletion(supposedStanding(set), created, addresses), idsKnown: counted }];
  });
  return reportOf([...plans, ...removed]);
}

/** The old manifest leaves the count to the cluster, so the edit is tried on enough servers to show each effect. */
function planOfSample(old: Subject, next: Declared, addresses: Addresses): SetPlan {
  if (ownFaults(next.set).length > 0) return planOfSet(next, NOTHING, addresses);
  const size = sampleSize(next.set, next.counted);
  const standing = supposedStanding(withReplicas(old, size));
  const plan = planOfSet({ ...next, set: withReplicas(next.set, size) }, standing, addresses);
  if (plan.change === 'refused') return plan;
  const steps = plan.steps.filter(({ action }) => action !== 'start' && action !== 'stop');
  const volumes = plan.volumes.filter(({ fate }) => fate !== 'deleted');
  return warned({ ...plan, steps, volumes, idsKnown: false }, unknownCountWarnings(old, next.set, next.counted));
}

export interface LiveOptions {
  /** Whether sets that the manifests leave out are deleted. */
  readonly prune: boolean;
  readonly nowMs: number;
  /** By namespace, for the sets that do not exist yet. */
  readonly claims?: ReadonlyMap<string, Standing['allClaims']>;
}

/** What applying manifests does to a cluster. `cluster` is by `setKey`. */
export function planOfCluster(cluster: ReadonlyMap<string, Standing>, after: Sets, options: LiveOptions): Report {
  const addresses = new Addresses();
  const plans = [...after].map(([key, next]): SetPlan | undefined => {
    const namesake = cluster.get(setKey({ ...next.set, kind: 'StatefulSet' } as Subject));
    const empty = { ...NOTHING, live: true, allClaims: options.claims?.get(next.set.metadata.namespace) };
    const standing = cluster.get(key) ?? (namesake ? { ...namesake, set: undefined } : empty);
    const live = standing.set;
    const valid = live && ownFaults(next.set).length === 0;
    // A default count is filled in only if nobody owns the field.
    const set = valid ? applied(live, next.counted ? next.set : withReplicas(next.set, undefined)) : next.set;
    const plan = planOfSet({ ...next, set }, standing, addresses, options.nowMs);
    const same = valid && sameJson({ ...set.spec, replicas: set.spec.replicas ?? live.spec.replicas }, live.spec);
    return same && plan.change === 'update' && plan.steps.every(({ action }) => action === 'keep') ? undefined : plan;
  });

  const created = createdIn(after, plans);
  const unlisted = [...cluster].flatMap(([key, standing]) => (after.has(key) ? [] : [standing]));
  if (options.prune)
    return reportOf([...plans, ...unlisted.map((one) => planOfDeletion(one, created, addresses, options.nowMs))]);
  const notes = new Map(
    unlisted.flatMap(({ set }) => {
      const successor = successorOf(set!, created);
      return successor ? [[setKey(successor), looksRenamed(set!)] as const] : [];
    }),
  );
  const keys = [...after.keys()];
  return reportOf(plans.map((plan, index) => plan && warned(plan, [notes.get(keys[index]!) ?? []].flat())));
}

function createdIn(after: Sets, plans: readonly (SetPlan | undefined)[]): Subject[] {
  return [...after.values()]
    .filter(({ set }, index) => plans[index]?.change === 'create' && claimTemplatesOf(set).length > 0)
    .map(({ set }) => set);
}

function oldIsInvalid(fault: Fault): Warning {
  const message = `the old manifest is invalid (${formatFault(fault)}), so it does not say what runs; use --live`;
  return { reason: 'OldIsInvalid', message, risks: ['restart'] };
}

function looksRenamed({ metadata: { namespace, name } }: Subject): Warning {
  const message =
    `it looks like ${namespace}/${name} under a new name, and starts with empty volumes: that set's worlds do not ` +
    'follow. If both are meant to run, list both';
  return { reason: 'LooksRenamed', message, risks: ['data-loss'] };
}

function warned(plan: SetPlan, warnings: readonly Warning[]): SetPlan {
  return { ...plan, warnings: [...plan.warnings, ...warnings] };
}

function reportOf(plans: readonly (SetPlan | undefined)[]): Report {
  const sets = plans.filter((plan) => plan !== undefined);
  const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);
  sets.sort((a, b) => compare(a.namespace, b.namespace) || compare(a.name, b.name));
  return { sets, unchanged: plans.length - sets.length };
}
