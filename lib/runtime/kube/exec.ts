import type { Status } from 'kubernetes-types/meta/v1';
import { Pods } from '../../api/kubernetes/resources';
import type { Ref } from '../../api/kubernetes/object';
import type { Kube } from './client';
import { errorOfReply } from './error';
import { pathOf } from './paths';

export interface Execution {
  readonly container: string;
  readonly command: readonly string[];
  /** The command is not stopped when this runs out. */
  readonly timeoutMs: number;
}

const STATUS_CHANNEL = 3;
const OUTPUT_KEPT = 500;

/** Runs a command in a pod, and answers with why it failed, if it did. Rejects if the result never arrived. */
export async function execInPod(kube: Kube, pod: Ref, execution: Execution): Promise<string | undefined> {
  const { container, command, timeoutMs } = execution;
  const { WebSocket } = await import('ws');
  const place = { namespace: pod.namespace, name: pod.name, subresource: 'exec' };
  const words = command.map((word) => `&command=${encodeURIComponent(word)}`).join('');
  const path = pathOf(Pods, place, { container, stdout: true, stderr: true }) + words;
  const { url, ...options } = await kube.transport.upgrade(path);

  const socket = new WebSocket(url, 'v4.channel.k8s.io', { ...options, perMessageDeflate: false });
  let timer: NodeJS.Timeout | undefined;
  return new Promise<string | undefined>((resolve, reject) => {
    let [output, verdict] = ['', ''];
    timer = setTimeout(() => resolve(`it did not end within ${timeoutMs / 1000} s`), timeoutMs);
    socket.on('error', reject);
    socket.on('unexpected-response', (_, response) => {
      let body = '';
      response.setEncoding('utf8').on('error', reject);
      response.on('data', (chunk: string) => (body += chunk));
      response.on('end', () => reject(errorOfReply(response.statusCode ?? 0, body, `exec in ${pod.name}`)));
    });
    socket.on('message', (data: Buffer) => {
      const text = data.subarray(1).toString();
      if (data[0] === STATUS_CHANNEL) verdict += text;
      else output = (output + text).slice(-OUTPUT_KEPT);
    });
    socket.on('close', () => {
      try {
        const { status, message } = JSON.parse(verdict) as Status;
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
