import type { ProbeResult } from './verdict';

/** Runs a command in one instance of a container. Rejects if it could not be started. */
export type RunCommand = (command: readonly string[], timeoutSeconds: number) => Promise<ProbeResult>;

export const MAX_OUTPUT_BYTES = 1024 * 1024;

// These messages are fixed. The runtime's differ between attempts, and each difference would cause a write to the pod.
export const TOO_MUCH_OUTPUT: ProbeResult = {
  succeeded: false,
  message: `command printed more than ${MAX_OUTPUT_BYTES} bytes`,
};

export function timedOut(seconds: number): ProbeResult {
  return { succeeded: false, message: `command timed out after ${seconds} s` };
}
