import type { Container, Node, Pod } from 'kubernetes-types/core/v1';
import { Annotation } from '../api/game-server/keys';
import { findCondition, isTrue } from '../api/kubernetes/conditions';
import type { Stored } from '../api/kubernetes/object';
import { isActive } from '../api/kubernetes/pods';
import { Nodes, Pods } from '../api/kubernetes/resources';
import { formatSelector } from '../api/kubernetes/selector';
import { DAEMON } from '../api/platform/daemon';
import { PROBER } from '../api/platform/prober';
import { selectorOf } from '../api/platform/process';
import { OnDemandCache } from './cache/on-demand';
import type { Cache } from './cache/watcher';
import type { Manager } from './manager';

/** Which nodes have a daemon that is ready. */
export interface ReadyDaemons {
  runsOn(node: string): boolean;
  onChange(handler: (node: string) => void): void;
}

/** The caches shared by the controllers that assign work to the node daemons. */
export interface NodeCaches {
  readonly daemons: ReadyDaemons;
  readonly nodes: Cache<{ readonly name: string; readonly labels: Record<string, string> | undefined }>;
  /** Pods of any kind, indexed by node and trimmed to the fields that these controllers read. */
  readonly pods: OnDemandCache<Pod, Stored<Pod>>;
}

export function watchDaemons(manager: Manager): ReadyDaemons {
  const labelSelector = formatSelector({ matchLabels: selectorOf(DAEMON) });
  const nodes = manager.watch(Pods, {
    namespace: manager.kube.mode.workloadNamespace,
    labelSelector,
    transform: nodeOfReadyPod,
  });
  const index = nodes.index((node) => node);
  return {
    runsOn: (node) => index.count(node) > 0,
    onChange: (handler) =>
      nodes.onChange((now, before) => {
        const node = now ?? before;
        if (node !== undefined && now !== before) handler(node);
      }),
  };
}

/** Which nodes' pods are probed: those with a ready daemon, or all of `nodes` while a prober is ready. */
export function watchProbing(manager: Manager, nodes: () => Iterable<string>): ReadyDaemons {
  const daemons = watchDaemons(manager);
  const labelSelector = formatSelector({ matchLabels: selectorOf(PROBER) });
  const probers = manager.watch(Pods, { namespace: PROBER.namespace, labelSelector, transform: nodeOfReadyPod });
  const ready = probers.index((node) => node && 'ready');
  return {
    runsOn: (node) => daemons.runsOn(node) || ready.count('ready') > 0,
    onChange(handler) {
      daemons.onChange(handler);
      probers.onChange((now, before) => {
        if (now !== before) for (const node of nodes()) handler(node);
      });
    },
  };
}

export function watchNodes(manager: Manager): NodeCaches {
  return {
    daemons: watchDaemons(manager),
    nodes: manager.watch(Nodes, { transform: ({ metadata: { name, labels } }: Stored<Node>) => ({ name, labels }) }),
    pods: new OnDemandCache(manager, Pods, { transform: slimPod, keysOf: ({ spec }) => spec?.nodeName }),
  };
}

function nodeOfReadyPod(pod: Stored<Pod>): string | undefined {
  return isActive(pod) && isTrue(pod.status?.conditions, 'Ready') ? pod.spec?.nodeName : undefined;
}

function slimPod({ metadata, spec, status }: Stored<Pod>): Stored<Pod> {
  const { name, namespace, uid, labels, creationTimestamp, deletionTimestamp } = metadata;
  const slim = ({ name, ports }: Container): Container => ({ name, ports });
  const game = metadata.annotations?.[Annotation.gameContainer];
  const annotations = game === undefined ? undefined : { [Annotation.gameContainer]: game };
  const initialized = findCondition(status?.conditions, 'Initialized');
  return {
    metadata: { name, namespace, uid, labels, annotations, creationTimestamp, deletionTimestamp, resourceVersion: '' },
    spec: {
      nodeName: spec?.nodeName,
      containers: spec?.containers.map(slim) ?? [],
      initContainers: spec?.initContainers?.map(slim),
    },
    status: { phase: status?.phase, podIP: status?.podIP, conditions: initialized && [initialized] },
  };
}
