import type { Container, Pod } from 'kubernetes-types/core/v1';
import type { Stored } from '../../api/kubernetes/object';
import { containerOf, portNumberOf } from '../../api/kubernetes/pods';
import { Pods } from '../../api/kubernetes/resources';
import { GrpcCode, hasGrpcCode } from '../../runtime/grpc/client';
import { messageOf } from '../../runtime/log';
import type { NodeContext } from '../context';
import { httpGet, podAddressOf } from '../pod-network';

export interface StopRequest {
  readonly name: string;
  readonly containerID: string;
  /** The time for the preStop hook and the stop together. @default - the pod's grace period */
  readonly graceSeconds?: number | undefined;
  readonly why: string;
}

const MIN_STOP_SECONDS = 2;

export function graceSecondsOf({ spec }: Pod): number {
  return spec?.terminationGracePeriodSeconds ?? 30;
}

/** Stops a container the way the kubelet does; the kubelet then restarts it. Does nothing if it has already exited. */
export async function stopContainer(context: NodeContext, pod: Stored<Pod>, order: StopRequest): Promise<void> {
  const {
    runtime,
    events,
    manager: { clock },
  } = context;
  const { name, containerID, why, graceSeconds = graceSecondsOf(pod) } = order;
  const found = await runtime.containerOf(pod, name, containerID).catch((error: unknown) => {
    if (!hasGrpcCode(error, GrpcCode.NotFound)) throw error;
  });
  if (!found?.running) return;

  events.normal(Pods, pod, 'Killing', `Stopping container ${name}: ${why}`);
  const startedMs = clock.monotonic();
  try {
    const container = containerOf(pod, name);
    if (container && graceSeconds > 0) await runPreStop(context, { pod, container, id: found.id, graceSeconds });
  } catch (error) {
    events.warning(Pods, pod, 'FailedPreStopHook', `The preStop hook of container ${name} failed: ${messageOf(error)}`);
  }
  const leftSeconds = graceSeconds - Math.floor((clock.monotonic() - startedMs) / 1000);
  await runtime.stop(found.id, Math.max(leftSeconds, MIN_STOP_SECONDS));
}

async function runPreStop(
  { runtime, manager }: NodeContext,
  { pod, container, id, graceSeconds }: { pod: Pod; container: Container; id: string; graceSeconds: number },
): Promise<void> {
  const { exec, httpGet: request, sleep } = container.lifecycle?.preStop ?? {};
  if (exec) {
    const { exitCode, stderr } = await runtime.exec(id, exec.command ?? [], graceSeconds);
    if (exitCode !== 0) throw new Error(`exit code ${exitCode}: ${stderr.slice(0, 200)}`);
  } else if (request) {
    // The daemon runs on the host network. A pod's author must not be able to reach that network through a hook.
    if (request.host) throw new Error('a hook with a host is not run');
    const [address, port] = [podAddressOf(pod), portNumberOf(container, request.port)];
    if (!address || !port) throw new Error(`the pod has no address, or no port "${request.port}"`);
    await httpGet({ address, port, timeoutMs: Math.min(graceSeconds, 86_400) * 1000 }, request, 1024);
  } else if (sleep) {
    await manager.clock.sleep(Math.min(sleep.seconds, graceSeconds) * 1000);
  }
}
