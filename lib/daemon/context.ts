import type { Container, Pod } from 'kubernetes-types/core/v1';
import type { Stored } from '../api/kubernetes/object';
import type { Cache } from '../runtime/cache/watcher';
import type { Recorder } from '../runtime/events';
import type { Manager } from '../runtime/manager';
import type { ContainerRuntime } from './cri/container-runtime';

/** What the daemon's controllers share. */
export interface NodeContext {
  readonly manager: Manager;
  readonly nodeName: string;
  readonly runtime: ContainerRuntime;
  /** The pods of this node. The daemon acts on no other. */
  readonly pods: Cache<Stored<Pod>>;
  readonly events: Recorder;
}

/** Keeps only the fields of a spec that the daemon reads. */
export function trimPod({ metadata, spec, status }: Stored<Pod>): Stored<Pod> {
  const { nodeName, terminationGracePeriodSeconds, containers = [] } = spec ?? {};
  const trim = ({ name, ports, lifecycle, env }: Container): Container => ({ name, ports, lifecycle, env });
  return { metadata, spec: { nodeName, terminationGracePeriodSeconds, containers: containers.map(trim) }, status };
}
