import type { Pod, PodCondition } from 'kubernetes-types/core/v1';
import { findCondition } from '../../api/kubernetes/conditions';
import { COUNT_ANSWER_ANNOTATION, PLAYERS_ANNOTATION } from '../../api/probes/annotations';
import type { ListedProbe } from '../../api/probes/node-pod-probe';
import type { Players } from '../../api/probes/players';
import { canonicalJson, sameJson } from '../../support/equality';
import type { ProbeVerdict } from './verdict';

export interface ProbeReport {
  readonly listed: ListedProbe;
  readonly verdict: ProbeVerdict;
}

type StringMapPatch = Record<string, string | null>;

export interface ProbePodPatch {
  readonly metadata: { readonly labels: StringMapPatch; readonly annotations: StringMapPatch };
  readonly status: { readonly conditions?: Record<string, string | null>[] };
}

const STATUS = { Succeeded: 'True', Failed: 'False', Unknown: 'Unknown' } as const;

/** Returns the strategic merge patch that writes probe results to a pod, or undefined if the pod is up to date. */
export function podPatchOf(
  pod: Pod,
  reports: readonly ProbeReport[],
  players: Players | undefined,
  answer?: string,
): ProbePodPatch | undefined {
  const labels = differing(markerPolicyPatch(reports, 'labels'), pod.metadata?.labels);
  const annotations = differing(
    {
      ...markerPolicyPatch(reports, 'annotations'),
      [PLAYERS_ANNOTATION]: players ? canonicalJson(players) : null,
      ...(answer && { [COUNT_ANSWER_ANNOTATION]: answer }),
    },
    pod.metadata?.annotations,
  );
  const conditions = reports.flatMap(({ listed, verdict }) => {
    const type = listed.shardkit?.podConditionType;
    if (!type || matchesVerdict(findCondition(pod.status?.conditions, type), verdict)) return [];
    const { state, reason = null, message = null, lastProbeTime = null, lastTransitionTime = null } = verdict;
    return [{ type, status: STATUS[state], reason, message, lastProbeTime, lastTransitionTime }];
  });
  if (conditions.length + Object.keys({ ...labels, ...annotations }).length === 0) return undefined;
  return { metadata: { labels, annotations }, status: conditions.length > 0 ? { conditions } : {} };
}

function matchesVerdict(condition: PodCondition | undefined, verdict: ProbeVerdict): boolean {
  if (!condition) return false;
  const shown = verdictIn(condition);
  return verdict.state === 'Unknown' ? shown.state === 'Unknown' : sameJson(shown, verdict);
}

export function verdictIn({ status, reason, message, lastProbeTime, lastTransitionTime }: PodCondition): ProbeVerdict {
  return {
    state: status === 'True' ? 'Succeeded' : status === 'False' ? 'Failed' : 'Unknown',
    reason,
    message,
    lastProbeTime: lastProbeTime ?? undefined,
    lastTransitionTime: lastTransitionTime ?? undefined,
  };
}

/** Removes the keys of the opposite verdict and sets those of the current one. An unknown verdict changes nothing. */
function markerPolicyPatch(reports: readonly ProbeReport[], map: 'labels' | 'annotations'): StringMapPatch {
  const policies = reports.flatMap(({ listed, verdict: { state } }) =>
    (state === 'Unknown' ? [] : (listed.shardkit?.markerPolicy ?? [])).map((policy) => ({
      entries: Object.entries(policy[map] ?? {}),
      applies: policy.state === state,
    })),
  );
  const removed = policies.flatMap(({ entries }) => entries.map(([key]) => [key, null] as const));
  const set = policies.flatMap(({ entries, applies }) => (applies ? entries : []));
  return Object.fromEntries<string | null>([...removed, ...set]);
}

function differing(wanted: StringMapPatch, present: Readonly<Record<string, string>> = {}): StringMapPatch {
  const now = (key: string): string | null => (Object.hasOwn(present, key) ? (present[key] ?? null) : null);
  return Object.fromEntries(Object.entries(wanted).filter(([key, value]) => now(key) !== value));
}
