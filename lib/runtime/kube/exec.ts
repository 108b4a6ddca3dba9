import type { Status } from 'kubernetes-types/meta/v1';
import { text as readText } from 'node:stream/consumers';
import type { Ref } from '../../api/kubernetes/object';
import { Pods } from '../../api/kubernetes/resources';
import type { Kube } from './client';
import { errorOfReply } from './error';
import { pathOf } from './paths';

export interface PodCommand {
  readonly container: string;
  readonly command: readonly string[];
  /** Closes the connection. The command keeps running. */
  readonly signal: AbortSignal;
  /** Called once the connection reaches the node. */
  readonly onOpen?: () => void;
}

export interface ExecOptions extends Omit<PodCommand, 'signal'> {
  /** The command keeps running after this timeout. */
  readonly timeoutMs: number;
}

const STDOUT_CHANNEL = 1;
const STATUS_CHANNEL = 3;
const OUTPUT_KEPT = 500;

/** Runs a command in a pod, and returns how it ended. Rejects if the result never arrived. */
export async function runInPod(
  kube: Kube,
  pod: Ref,
  { container, command, signal, onOpen }: PodCommand,
  onOutput: (stream: 'stdout' | 'stderr', data: Buffer) => void,
): Promise<Status> {
  const { WebSocket } = await import('ws');
  const target = { namespace: pod.namespace, name: pod.name, subresource: 'exec' };
  const words = command.map((word) => `&command=${encodeURIComponent(word)}`).join('');
  const path = pathOf(Pods, target, { container, stdout: true, stderr: true }) + words;
  const { url, ...options } = await kube.transport.upgrade(path);
  signal.throwIfAborted();

  const socket = new WebSocket(url, 'v4.channel.k8s.io', { ...options, perMessageDeflate: false });
  signal.addEventListener('abort', () => socket.terminate());
  return new Promise<Status>((resolve, reject) => {
    let statusJson = '';
    socket.on('error', reject);
    if (onOpen) socket.on('open', onOpen);
    socket.on('unexpected-response', (_, response) => {
      readText(response).then(
        (body) => reject(errorOfReply(response.statusCode ?? 0, body, `exec in ${pod.name}`)),
        reject,
      );
    });
    socket.on('message', (data: Buffer) => {
      if (data[0] === STATUS_CHANNEL) statusJson += data.subarray(1).toString();
      else onOutput(data[0] === STDOUT_CHANNEL ? 'stdout' : 'stderr', data.subarray(1));
    });
    socket.on('close', () => {
      try {
        resolve(JSON.parse(statusJson) as Status);
      } catch (cause) {
        reject(new Error(`the connection to ${pod.name} closed before the command ended`, { cause }));
      }
    });
  }).finally(() => socket.terminate());
}

/** Runs a command in a pod, and returns why it failed, or undefined on success. Rejects if the result never arrived. */
export async function execInPod(kube: Kube, pod: Ref, execution: ExecOptions): Promise<string | undefined> {
  const signal = AbortSignal.timeout(execution.timeoutMs);
  let output = '';
  try {
    const { status, message } = await runInPod(kube, pod, { ...execution, signal }, (_, data) => {
      output = (output + data.toString()).slice(-OUTPUT_KEPT);
    });
    return status === 'Success' ? undefined : [message, output.trim()].filter(Boolean).join(': ');
  } catch (error) {
    if (!signal.aborted) throw error;
    return `it did not end within ${execution.timeoutMs / 1000} s`;
  }
}
