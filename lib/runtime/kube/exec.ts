import type { Status } from 'kubernetes-types/meta/v1';
import { text as readText } from 'node:stream/consumers';
import type { Ref } from '../../api/kubernetes/object';
import { Pods } from '../../api/kubernetes/resources';
import type { Kube } from './client';
import { errorOfReply } from './error';
import { pathOf } from './paths';

export interface ExecOptions {
  readonly container: string;
  readonly command: readonly string[];
  /** The command keeps running after this timeout. */
  readonly timeoutMs: number;
}

const STATUS_CHANNEL = 3;
const OUTPUT_KEPT = 500;

/** Runs a command in a pod, and returns why it failed, or undefined on success. Rejects if the result never arrived. */
export async function execInPod(kube: Kube, pod: Ref, execution: ExecOptions): Promise<string | undefined> {
  const { container, command, timeoutMs } = execution;
  const { WebSocket } = await import('ws');
  const target = { namespace: pod.namespace, name: pod.name, subresource: 'exec' };
  const words = command.map((word) => `&command=${encodeURIComponent(word)}`).join('');
  const path = pathOf(Pods, target, { container, stdout: true, stderr: true }) + words;
  const { url, ...options } = await kube.transport.upgrade(path);

  const socket = new WebSocket(url, 'v4.channel.k8s.io', { ...options, perMessageDeflate: false });
  let timer: NodeJS.Timeout | undefined;
  return new Promise<string | undefined>((resolve, reject) => {
    let [output, statusJson] = ['', ''];
    timer = setTimeout(() => resolve(`it did not end within ${timeoutMs / 1000} s`), timeoutMs);
    socket.on('error', reject);
    socket.on('unexpected-response', (_, response) => {
      readText(response).then(
        (body) => reject(errorOfReply(response.statusCode ?? 0, body, `exec in ${pod.name}`)),
        reject,
      );
    });
    socket.on('message', (data: Buffer) => {
      const text = data.subarray(1).toString();
      if (data[0] === STATUS_CHANNEL) statusJson += text;
      else output = (output + text).slice(-OUTPUT_KEPT);
    });
    socket.on('close', () => {
      try {
        const { status, message } = JSON.parse(statusJson) as Status;
        resolve(status === 'Success' ? undefined : [message, output.trim()].filter(Boolean).join(': '));
      } catch (cause) {
        reject(new Error(`the connection to ${pod.name} closed before the command ended`, { cause }));
      }
    });
  }).finally(() => {
    clearTimeout(timer);
    socket.terminate();
  });
}
