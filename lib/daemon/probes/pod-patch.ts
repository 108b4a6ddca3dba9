import type { Pod, PodCondition } from 'kubernetes-types/core/v1';
import { findCondition } from '../../api/kubernetes/conditions';
import { canonicalJson, sameJson } from '../../support/equality';
import type { ListedProbe } from '../../api/probes/node-pod-probe';
import { COUNT_ANSWER_ANNOTATION, PLAYERS_ANNOTATION } from '../../api/probes/annotations';
import type { Players } from '../../api/probes/players';
import type { Verdict } from './verdict';

export interface Finding {
  readonly listed: ListedProbe;
  readonly verdict: Verdict;
}

type Changes = Record<string, string | null>;

export interface PodPatch {
  readonly metadata: { readonly labels: Changes; readonly annotations: Changes };
  readonly status: { readonly conditions?: Record<string, string | null>[] };
}

const STATUS = { Succeeded: 'True', Failed: 'False', Unknown: 'Unknown' } as const;

/** The strategic merge patch that makes a pod show what its probes have found. Undefined when it does already. */
export function podPatchOf(
  pod: Pod,
  findings: readonly Finding[],
  players: Players | undefined,
  answer?: string,
): PodPatch | undefined {
  const labels = differing(marksOf(findings, 'labels'), pod.metadata?.labels);
  const annotations = differing(
    {
      ...marksOf(findings, 'annotations'),
      [PLAYERS_ANNOTATION]: players ? canonicalJson(players) : null,
      ...(answer && { [COUNT_ANSWER_ANNOTATION]: answer }),
    },
    pod.metadata?.annotations,
  );
  const conditions = findings.flatMap(({ listed, verdict }) => {
    const type = listed.shardkit?.podConditionType;
    if (!type || shows(findCondition(pod.status?.conditions, type), verdict)) return [];
    const { state, reason = null, message = null, lastProbeTime = null, lastTransitionTime = null } = verdict;
    return [{ type, status: STATUS[state], reason, message, lastProbeTime, lastTransitionTime }];
  });
  if (conditions.length + Object.keys({ ...labels, ...annotations }).length === 0) return undefined;
  return { metadata: { labels, annotations }, status: conditions.length > 0 ? { conditions } : {} };
}

function shows(condition: PodCondition | undefined, verdict: Verdict): boolean {
  if (!condition) return false;
  const shown = verdictIn(condition);
  return verdict.state === 'Unknown' ? shown.state === 'Unknown' : sameJson(shown, verdict);
}

export function verdictIn({ status, reason, message, lastProbeTime, lastTransitionTime }: PodCondition): Verdict {
  return {
    state: status === 'True' ? 'Succeeded' : status === 'False' ? 'Failed' : 'Unknown',
    reason,
    message,
    lastProbeTime: lastProbeTime ?? undefined,
    lastTransitionTime: lastTransitionTime ?? undefined,
  };
}

/** The keys of the other verdict go, then those of this one are set. With no verdict, nothing is touched. */
function marksOf(findings: readonly Finding[], map: 'labels' | 'annotations'): Changes {
  const policies = findings.flatMap(({ listed, verdict: { state } }) =>
    (state === 'Unknown' ? [] : (listed.shardkit?.markerPolicy ?? [])).map((policy) => ({
      entries: Object.entries(policy[map] ?? {}),
      applies: policy.state === state,
    })),
  );
  const removed = policies.flatMap(({ entries }) => entries.map(([key]) => [key, null] as const));
  const set = policies.flatMap(({ entries, applies }) => (applies ? entries : []));
  return Object.fromEntries<string | null>([...removed, ...set]);
}

function differing(wanted: Changes, present: Readonly<Record<string, string>> = {}): Changes {
  const now = (key: string): string | null => (Object.hasOwn(present, key) ? present[key]! : null);
  return Object.fromEntries(Object.entries(wanted).filter(([key, value]) => now(key) !== value));
}
