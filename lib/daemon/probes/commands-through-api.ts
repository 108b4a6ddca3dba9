import type { Ref } from '../../api/kubernetes/object';
import { execRemedy } from '../../api/platform/prober';
import type { Kube } from '../../runtime/kube/client';
import { hasCode } from '../../runtime/kube/error';
import { type PodCommand, runInPod } from '../../runtime/kube/exec';
import { messageOf } from '../../runtime/log';
import type { Manager } from '../../runtime/manager';
import { MAX_OUTPUT_BYTES, timedOut, TOO_MUCH_OUTPUT } from './commands';
import type { ProbeContext } from './context';
import { ExecStartError } from './start-failures';
import type { ProbeResult } from './verdict';

const CONNECT_TIMEOUT_MS = 30_000;
/** How long a command that has timed out is waited for, in case only its connection was lost. */
const ABANDON_AFTER_MS = 10 * 60_000;

/**
 * `pods/exec` cannot kill a command. So one that has timed out is not started again until it has ended: hung commands
 * would otherwise pile up in the game's container, and use its memory.
 */
export function commandsThroughApi({ kube, clock }: Pick<Manager, 'kube' | 'clock'>): ProbeContext['commandsIn'] {
  return ({ metadata }, container) => {
    let isRunning = false;
    return (command, timeoutSeconds) => {
      if (isRunning) return Promise.resolve(timedOut(timeoutSeconds));
      isRunning = true;
      return new Promise((resolve, reject) => {
        const abandon = new AbortController();
        let timers = [clock.after(CONNECT_TIMEOUT_MS, () => abandon.abort())];
        // A slow API server is no failure of the game, so the timeout starts with the command.
        const onOpen = (): void => {
          for (const cancel of timers) cancel();
          timers = [
            clock.after(timeoutSeconds * 1000, () => resolve(timedOut(timeoutSeconds))),
            clock.after(timeoutSeconds * 1000 + ABANDON_AFTER_MS, () => abandon.abort()),
          ];
        };
        void run(kube, metadata, { container, command, signal: abandon.signal, onOpen })
          .finally(() => {
            isRunning = false;
            for (const cancel of timers) cancel();
          })
          .then(resolve, reject);
      });
    };
  };
}

async function run(kube: Kube, pod: Ref, command: PodCommand): Promise<ProbeResult> {
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let bytes = 0;
  const { status, reason, message } = await runInPod(kube, pod, command, (stream, data) => {
    bytes += data.length;
    if (bytes <= MAX_OUTPUT_BYTES) output[stream].push(data);
  }).catch((cause: unknown) => {
    const refusal = `the prober may not run commands in this namespace; ${execRemedy(pod.namespace ?? '')}`;
    const isForbidden = hasCode(cause, 403) && cause.message.includes('"pods/exec"');
    throw new ExecStartError(isForbidden ? refusal : messageOf(cause), { cause });
  });
  const succeeded = status === 'Success';
  if (!succeeded && reason !== 'NonZeroExitCode') throw new ExecStartError(message);
  if (bytes > MAX_OUTPUT_BYTES) return TOO_MUCH_OUTPUT;
  return { succeeded, message: Buffer.concat(succeeded ? output.stdout : output.stderr).toString() };
}
