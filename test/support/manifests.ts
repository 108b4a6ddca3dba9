import type { Container, Pod, PodSpec } from 'kubernetes-types/core/v1';
import { images, needsHarness } from './cluster-facts';
import { onSimulatedNodes } from './stand-ins/simulation';

export interface PodOptions {
  /** Run containers on the real node. @default false - the pod goes to a simulated node */
  readonly real?: boolean;
  /** The pool of simulated nodes. */
  readonly pool?: string;
  readonly image?: string;
  /** Laid over the one container, which is named `game`. */
  readonly container?: Partial<Container>;
  /** Laid over the pod's spec. */
  readonly podSpec?: Partial<PodSpec>;
  readonly podLabels?: Record<string, string>;
  readonly podAnnotations?: Record<string, string>;
}

export function podTemplate({ real, pool, image = images.busybox1, container, ...pod }: PodOptions = {}) {
  if (real) needsHarness('the test images');
  const spec: PodSpec = {
    ...(!real && onSimulatedNodes(pool)),
    terminationGracePeriodSeconds: 1,
    containers: [{ name: 'game', image, ...container }],
    ...pod.podSpec,
  };
  return { metadata: { labels: pod.podLabels, annotations: pod.podAnnotations }, spec };
}

export function podManifest(name: string, options?: PodOptions): Pod {
  const { metadata, spec } = podTemplate(options);
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, ...metadata }, spec };
}

export interface GameServerSetOptions extends PodOptions {
  readonly replicas?: number;
  /** Laid over `spec.gameServerTemplate`. */
  readonly template?: object;
  /** Laid over `spec`. */
  readonly spec?: object;
}

export function gameServerSetManifest(name: string, options: GameServerSetOptions = {}): any {
  const { replicas, template, spec } = options;
  return {
    apiVersion: 'game.kruise.io/v1alpha1',
    kind: 'GameServerSet',
    metadata: { name },
    spec: { replicas, gameServerTemplate: { ...podTemplate(options), ...template }, ...spec },
  };
}

/** An Advanced StatefulSet whose pods carry the label `app: NAME`. `spec` is laid over its spec. */
export function statefulSetManifest(
  name: string,
  options: PodOptions & { replicas?: number; spec?: object } = {},
): any {
  const matchLabels = { app: name };
  const template = podTemplate({ ...options, podLabels: { ...matchLabels, ...options.podLabels } });
  return {
    apiVersion: 'apps.kruise.io/v1beta1',
    kind: 'StatefulSet',
    metadata: { name },
    spec: { replicas: options.replicas, selector: { matchLabels }, template, ...options.spec },
  };
}

/** `spec.network` for a host port in front of, say, `8303/UDP`. */
export function hostPortNetwork(ports = '8303/UDP') {
  return { networkType: 'Kubernetes-HostPort', networkConf: [{ name: 'ContainerPorts', value: `game:${ports}` }] };
}
