import { findCondition } from '../api/kubernetes/conditions';
import { idOf, memberName } from '../api/kubernetes/names';
import { claimName } from '../controllers/stateful-set/policy/claims';
import { decide, type Plan } from '../controllers/stateful-set/policy/decide';
import { isUnavailable, type Member } from '../controllers/stateful-set/policy/member';
import { History, templateIn } from '../controllers/stateful-set/policy/revisions';
import { PodIndex } from '../controllers/stateful-set/policy/pod-index';
import { settingsOf } from '../controllers/stateful-set/policy/settings';
import type { Facts } from './facts';

/** A server's place in its workload, by the workload manager's own decisions. */
export interface Standing {
  readonly id: number;
  readonly roster: PodIndex;
  readonly plan: Plan;
  readonly member: Member | undefined;
  /** The other servers that are out of service, and so use up the budget for scaling. Lowest id first. */
  readonly out: readonly { readonly id: number; readonly name: string }[];
}

/** Undefined while there is no workload that its manager has accepted. */
export function standingOf({ name, workload, pods, claims = [], revisions = [], nowMs }: Facts): Standing | undefined {
  const { updateRevision, currentRevision, conditions } = workload?.status ?? {};
  if (!workload || !updateRevision || findCondition(conditions, 'Stalled')?.reason === 'InvalidSpec') return undefined;
  const set = workload.metadata.name;
  const id = idOf(set, name);
  if (id === undefined) return undefined;

  const current = currentRevision || updateRevision;
  const templates = new Map([
    // Stand-ins, for a user who may not read revisions.
    [current, workload.spec.template],
    [updateRevision, workload.spec.template],
    ...revisions.map((revision) => [revision.metadata?.name ?? '', templateIn(revision)] as const),
  ]);
  const settings = settingsOf(workload);
  const roster = new PodIndex(settings, new History(templates, current, updateRevision));
  const claimsByName = new Map(claims.map((claim) => [claim.metadata.name, claim]));
  const podsById = new Map(pods.map((pod) => [idOf(set, pod.metadata.name), pod]));
  for (const ordinal of new Set([id, ...podsById.keys()])) {
    if (ordinal === undefined) continue;
    const own = settings.claimTemplates.map((template) => claimsByName.get(claimName(template, set, ordinal)));
    roster.put({ ordinal, pod: podsById.get(ordinal), claims: own }, nowMs);
  }

  const unavailable = [...roster.unsettled.values()].filter((one) => one.wanted && isUnavailable(one, nowMs));
  const out = [...roster.missing, ...unavailable.map(({ ordinal }) => ordinal)]
    .filter((other) => other !== id)
    .sort((a, b) => a - b)
    .map((other) => ({ id: other, name: memberName(set, other) }));
  const slot = roster.slot(id);
  return { id, roster, plan: decide(roster, nowMs), member: slot.pod && (slot as Member), out };
}
