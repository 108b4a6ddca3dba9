import * as kplus from 'cdk8s-plus-27';
import type { Container } from 'kubernetes-types/core/v1';

type Direction = 'Ingress' | 'Egress';

/**
 * Network policies that keep each port's protocol; cdk8s-plus opens every port as TCP. They restrict only this
 * workload, because a policy on the peer would block the peer's other traffic.
 */
export class GameConnections extends kplus.PodConnections {
  private readonly directions = new Set<Direction>();

  constructor(
    instance: kplus.AbstractPod,
    private readonly containers: () => readonly Container[],
    /** Called when the first policy restricts a direction. */
    private readonly onRestricted: (direction: Direction) => void,
  ) {
    super(instance);
  }

  override isolate(): void {
    super.isolate();
    this.restricted('Ingress');
    this.restricted('Egress');
  }

  override allowFrom(peer: kplus.INetworkPolicyPeer, options: kplus.PodConnectionsAllowFromOptions = {}): void {
    super.allowFrom(peer, { isolation: kplus.PodConnectionsIsolation.POD, ports: this.ports(), ...options });
    if (options.isolation !== kplus.PodConnectionsIsolation.PEER) this.restricted('Ingress');
  }

  override allowTo(peer: kplus.INetworkPolicyPeer, options: kplus.PodConnectionsAllowToOptions = {}): void {
    const { connections, containers = [] } = peer as Partial<kplus.Workload>;
    const ports =
      connections instanceof GameConnections
        ? connections.ports()
        : containers.flatMap(({ ports }) => ports.map(({ number, protocol }) => policyPort(number, protocol)));
    super.allowTo(peer, { isolation: kplus.PodConnectionsIsolation.POD, ports, ...options });
    if (options.isolation !== kplus.PodConnectionsIsolation.PEER) this.restricted('Egress');
  }

  private restricted(direction: Direction): void {
    if (!this.directions.has(direction)) this.onRestricted(direction);
    this.directions.add(direction);
  }

  private ports(): kplus.NetworkPolicyPort[] {
    return this.containers().flatMap(({ ports }) =>
      (ports ?? []).map(({ containerPort, protocol }) => policyPort(containerPort, protocol)),
    );
  }
}

function policyPort(port: number, protocol = 'TCP'): kplus.NetworkPolicyPort {
  return kplus.NetworkPolicyPort.of({ port, protocol: protocol as kplus.NetworkProtocol });
}
