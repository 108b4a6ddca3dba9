import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { ServicePort } from 'kubernetes-types/core/v1';
import { Label } from '../api/game-server/keys';
import { serverNameOf } from '../api/kubernetes/names';
import { GameServerSet, type GameServerSetProps } from './game-server-set';
import type { ExistingStorage, Storage } from './parts/storage';
import { LazyApiObject } from './workload/lazy-api-object';
import { copyOfPlain } from './workload/merge';
import { formatValue, PropError, rejectUnknownProps, withConstructPath } from './workload/prop-error';

/** The Service in front of a dedicated server. */
export interface StableService {
  /** `NodePort` and `LoadBalancer` let players in from outside the cluster. @default 'ClusterIP' */
  readonly type?: 'ClusterIP' | 'NodePort' | 'LoadBalancer';
  /** Annotations, such as a cloud's settings for its load balancer. @default - none */
  readonly annotations?: Readonly<Record<string, string>>;
  /** A fixed node port for a container port, such as `{ 25565: 30565 }`. @default - the cluster picks, once */
  readonly nodePorts?: Readonly<Record<number, number>>;
  /** With `Local` the game sees players' own addresses, but only the server's node answers. @default 'Cluster' */
  readonly externalTrafficPolicy?: 'Cluster' | 'Local';
  /** The CIDR blocks that a load balancer lets in. @default - all */
  readonly sourceRanges?: readonly string[];
}

const SET_ONLY_PROPS = [
  'replicas',
  'autoscaling',
  'reservedIds',
  'heldIds',
  'scaleStrategy',
  'headlessService',
  'serviceName',
] as const;

export interface DedicatedServerProps extends Omit<GameServerSetProps, (typeof SET_ONLY_PROPS)[number]> {
  /** Where the world is kept. */
  readonly storage: Storage | ExistingStorage | readonly (Storage | ExistingStorage)[];
  /** Runs no pod, and keeps the volume and the Service's address for the next start. @default false */
  readonly stopped?: boolean;
  /** The Service, which has the server's name and all ports of its main container. @default - inside the cluster only */
  readonly service?: StableService;
}

/**
 * One named, persistent server with a volume and a stable Service. It is a GameServerSet of one, so its pod and its
 * GameServer are `<name>-0`.
 *
 * @example
 * new DedicatedServer(chart, 'survival', {
 *   image: 'registry.example.com/survival:2.1',
 *   ports: [{ name: 'game', port: 25565 }],
 *   storage: { size: Size.gibibytes(20), path: '/data' },
 *   service: { type: 'LoadBalancer' },
 * });
 */
export class DedicatedServer extends GameServerSet {
  /** The stable Service. */
  readonly service: ApiObject;

  constructor(scope: Construct, id: string, props: DedicatedServerProps) {
    super(scope, id, setPropsOf(props, [scope.node.path, id].filter(Boolean).join('/')));
    const service = copyOfPlain(props.service ?? {});
    if (!/^[a-z]/.test(this.name)) {
      throw withConstructPath(
        this.node.path,
        new PropError('name', `must start with a letter, as a Service's does, got "${this.name}"`),
      );
    }
    const metadata = { name: this.name, namespace: this.metadata.namespace, annotations: service.annotations };
    this.service = new LazyApiObject(this, 'Service', {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: () => ({
        type: service.type ?? 'ClusterIP',
        externalTrafficPolicy: service.externalTrafficPolicy,
        loadBalancerSourceRanges: service.sourceRanges,
        // Select by pod name too, so that an accidental `kubectl scale` cannot send players to a second world.
        selector: { ...this.matchLabels, [Label.podName]: serverNameOf(this.name, 0) },
        ports: this.servicePorts(service),
      }),
    });
  }

  override markHasAutoscaler(): void {
    throw new Error(`${this.node.path}: is one server and cannot be autoscaled; use a GameServerSet`);
  }

  private servicePorts({ nodePorts = {} }: StableService): ServicePort[] {
    const ports = this.podTemplate().spec?.containers[0]?.ports ?? [];
    if (ports.length === 0)
      throw new PropError('ports', "is empty, so the Service would lead nowhere; list the game's port");
    const unexpected = Object.keys(nodePorts).find(
      (port) => !ports.some(({ containerPort }) => `${containerPort}` === port),
    );
    if (unexpected)
      throw new PropError('service.nodePorts', `names port ${unexpected}, which is not in ports; add it there`);
    return ports.map(({ name, containerPort: port, protocol = 'TCP' }) => ({
      name: name ?? `${protocol.toLowerCase()}-${port}`,
      port,
      protocol,
      nodePort: nodePorts[port],
    }));
  }
}

function setPropsOf(props: DedicatedServerProps, path: string): GameServerSetProps {
  const { stopped = false, service, ...rest } = props ?? {};
  try {
    const unexpected = SET_ONLY_PROPS.find((prop) => (rest as GameServerSetProps)[prop] !== undefined);
    if (unexpected)
      throw new PropError(unexpected, 'is not a prop of a single server; use stopped, or a GameServerSet');
    if ([rest.storage ?? []].flat().length === 0) {
      throw new PropError('storage', "is required, such as { size: Size.gibibytes(10), path: '/data' }");
    }
    if (typeof stopped !== 'boolean')
      throw new PropError('stopped', `must be true or false, got ${formatValue(stopped)}`);
    checkService(service);
    // Stock OpenKruiseGame has no `heldIds`, so there a stopped server is scaled to zero.
    const stopsByScaling = rest.target === 'OpenKruiseGame';
    if (stopsByScaling && rest.storageRetention?.whenScaled === 'Delete') {
      throw new PropError('storageRetention.whenScaled', 'would delete the world when the server stops; remove it');
    }
    return {
      ...rest,
      reclaimPolicy: rest.reclaimPolicy ?? 'Delete',
      headlessService: false,
      replicas: stopped && stopsByScaling ? 0 : 1,
      heldIds: stopped && !stopsByScaling ? [0] : undefined,
    };
  } catch (error) {
    throw withConstructPath(path, error);
  }
}

function checkService(service: StableService | undefined): void {
  rejectUnknownProps(service, ['type', 'annotations', 'nodePorts', 'externalTrafficPolicy', 'sourceRanges'], 'service');
  const { type = 'ClusterIP', nodePorts, externalTrafficPolicy, sourceRanges } = service ?? {};
  if (!['ClusterIP', 'NodePort', 'LoadBalancer'].includes(type)) {
    throw new PropError('service.type', `must be one of ClusterIP, NodePort, LoadBalancer, got ${formatValue(type)}`);
  }
  if (type === 'ClusterIP' && (nodePorts || externalTrafficPolicy)) {
    throw new PropError(
      `service.${nodePorts ? 'nodePorts' : 'externalTrafficPolicy'}`,
      'needs type NodePort or LoadBalancer',
    );
  }
  if (type !== 'LoadBalancer' && sourceRanges) throw new PropError('service.sourceRanges', 'needs type LoadBalancer');
  for (const [port, nodePort] of Object.entries(nodePorts ?? {})) {
    if (Number.isInteger(nodePort) && nodePort >= 1 && nodePort <= 65535) continue;
    throw new PropError(`service.nodePorts[${port}]`, `must be a port from 1 to 65535, got ${formatValue(nodePort)}`);
  }
}
