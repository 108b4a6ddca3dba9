import { timestamp } from '../../api/kubernetes/conditions';
import type { ProbeState } from '../../api/probes/node-pod-probe';
import type { Probe } from '../../api/probes/probe';

/** The result of one run of a probe. */
export interface ProbeResult {
  readonly succeeded: boolean;
  readonly message: string;
}

/** A probe's state after its success and failure thresholds are applied. */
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

/** Adds a result. The verdict stays the same object unless its state or message changes. */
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

/**
 * Never cuts inside a character: the API server would store a different string, and the daemon would rewrite it
 * forever.
 */
function truncate(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_MESSAGE_BYTES)).read);
}
