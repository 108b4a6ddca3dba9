import { findCondition } from '../api/kubernetes/conditions';
import { idOf, serverNameOf } from '../api/kubernetes/names';
import { claimName } from '../controllers/stateful-set/policy/claims';
import { decide, type ReconcilePlan } from '../controllers/stateful-set/policy/decide';
import { PodIndex } from '../controllers/stateful-set/policy/pod-index';
import { isUnavailable, type Replica } from '../controllers/stateful-set/policy/replica';
import { RevisionHistory, templateIn } from '../controllers/stateful-set/policy/revisions';
import { settingsOf } from '../controllers/stateful-set/policy/settings';
import type { ServerFacts } from './facts';

/** A server's place in its workload, computed with the StatefulSet controller's own decision functions. */
export interface WorkloadView {
  readonly id: number;
  readonly podIndex: PodIndex;
  readonly plan: ReconcilePlan;
  readonly replica: Replica | undefined;
  /** The other servers that are unavailable, and so use up the scaling budget. Lowest id first. */
  readonly unavailableOthers: readonly { readonly id: number; readonly name: string }[];
}

/** Undefined until the workload manager has accepted the workload. */
export function workloadViewOf({
  name,
  workload,
  pods,
  claims = [],
  revisions = [],
  nowMs,
}: ServerFacts): WorkloadView | undefined {
  const { updateRevision, currentRevision, conditions } = workload?.status ?? {};
  if (!workload || !updateRevision || findCondition(conditions, 'Stalled')?.reason === 'InvalidSpec') return undefined;
  const set = workload.metadata.name;
  const id = idOf(set, name);
  if (id === undefined) return undefined;

  const current = currentRevision || updateRevision;
  const templates = new Map([
    // Fall back to the current template if the user may not read ControllerRevisions.
    [current, workload.spec.template],
    [updateRevision, workload.spec.template],
    ...revisions.map((revision) => [revision.metadata?.name ?? '', templateIn(revision)] as const),
  ]);
  const settings = settingsOf(workload);
  const podIndex = new PodIndex(settings, new RevisionHistory(templates, current, updateRevision));
  const claimsByName = new Map(claims.map((claim) => [claim.metadata.name, claim]));
  const podsById = new Map(pods.map((pod) => [idOf(set, pod.metadata.name), pod]));
  for (const ordinal of new Set([id, ...podsById.keys()])) {
    if (ordinal === undefined) continue;
    const own = settings.claimTemplates.map((template) => claimsByName.get(claimName(template, set, ordinal)));
    podIndex.put({ ordinal, pod: podsById.get(ordinal), claims: own }, nowMs);
  }

  const unavailable = [...podIndex.unsettled.values()].filter((one) => one.wanted && isUnavailable(one, nowMs));
  const unavailableOthers = [...podIndex.missing, ...unavailable.map(({ ordinal }) => ordinal)]
    .filter((other) => other !== id)
    .sort((a, b) => a - b)
    .map((other) => ({ id: other, name: serverNameOf(set, other) }));
  return { id, podIndex, plan: decide(podIndex, nowMs), replica: podIndex.replica(id), unavailableOthers };
}
