import { timestamp } from '../../api/kubernetes/conditions';
import type { ProbeState } from '../../api/probes/node-pod-probe';
import type { Probe } from '../../api/probes/probe';

/** The outcome of one attempt. */
export interface ProbeResult {
  readonly succeeded: boolean;
  readonly message: string;
}

export interface ProbeVerdict extends Omit<ProbeState, 'name'> {
  /** The reason of the pod's condition. */
  readonly reason?: string | undefined;
}

export interface VerdictState {
  readonly verdict: ProbeVerdict;
  /** How many results in a row were successes (above zero) or failures (below). */
  readonly streak: number;
}

const MAX_MESSAGE_BYTES = 1024;

export function noVerdict(nowMs: number): VerdictState {
  return { verdict: { state: 'Unknown', reason: 'NotProbedYet', lastTransitionTime: timestamp(nowMs) }, streak: 0 };
}

/** The verdict is the same object for as long as neither its state nor its message changes. */
export function withResult(
  { verdict, streak: before }: VerdictState,
  { succeeded, message: output }: ProbeResult,
  attempt: { readonly probe: Probe; readonly startedMs: number; readonly reason: string },
): VerdictState {
  const streak = succeeded ? Math.max(before, 0) + 1 : Math.min(before, 0) - 1;
  const state = succeeded ? 'Succeeded' : 'Failed';
  const threshold = (succeeded ? attempt.probe.successThreshold : attempt.probe.failureThreshold) || 1;
  const message = truncate(output) || undefined;
  const steady = state === verdict.state;
  if (steady ? message === verdict.message : Math.abs(streak) < threshold) return { verdict, streak };
  const lastProbeTime = timestamp(attempt.startedMs);
  const lastTransitionTime = steady ? verdict.lastTransitionTime : lastProbeTime;
  return { verdict: { state, message, reason: attempt.reason, lastProbeTime, lastTransitionTime }, streak };
}

/** Never inside a character: the API server would store something else, and the two would differ for ever. */
function truncate(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_MESSAGE_BYTES)).read);
}
