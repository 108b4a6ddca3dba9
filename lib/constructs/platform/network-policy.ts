import type { Construct } from 'constructs';
import type { NetworkPolicy, NetworkPolicyIngressRule } from 'kubernetes-types/networking/v1';
import { ALLOCATOR } from '../../api/allocation';
import { type ManagerDefinition, selectorOf } from '../../api/platform/process';
import { METRICS_PORT, portsOf, WEBHOOK_PORT } from './manager-ports';
import { addObject } from './objects';
import { labelsOf } from './process-pod';
import type { NetworkPolicyProps } from './props';

/** The health port needs no rule, because a NetworkPolicy never blocks traffic from the pod's own node. */
export function addNetworkPolicy(scope: Construct, manager: ManagerDefinition, props: NetworkPolicyProps): void {
  const served = portsOf(manager).filter(({ service }) => service);
  addObject<NetworkPolicy>(scope, {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { name: manager.deployment, namespace: manager.namespace, labels: labelsOf(manager.entry) },
    spec: {
      podSelector: { matchLabels: selectorOf(manager) },
      policyTypes: ['Ingress'],
      ingress: served.flatMap(({ name }) => rulesFor(name, manager, props)),
    },
  });
}

function rulesFor(port: string, manager: ManagerDefinition, props: NetworkPolicyProps): NetworkPolicyIngressRule[] {
  const ports = [{ port, protocol: 'TCP' }];
  if (port === WEBHOOK_PORT) return [{ ports, from: props.webhooksFrom?.map((cidr) => ({ ipBlock: { cidr } })) }];
  const namespaces = (port === METRICS_PORT ? props.metricsFrom : props.servicesFrom) ?? [];
  const from = namespaces.map((name) => ({
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } },
  }));
  // A standby passes allocation requests on to the leader.
  if (port === ALLOCATOR.portName)
    return [{ ports, from: [...from, { podSelector: { matchLabels: selectorOf(manager) } }] }];
  // A rule with an empty `from` would let everyone in.
  return from.length > 0 ? [{ ports, from }] : [];
}
