import type { Container } from 'kubernetes-types/core/v1';
import type { NetworkSpec } from '../../api/game-server-set';
import { isPortName } from '../../api/kubernetes/names';
import { compact, omitUndefined } from '../../constructs/workload/merge';
import { writeNetwork } from '../../network/from-props';
import { BY_FACTORY } from '../../network/providers';
import { type HostPort, protocolsOf } from '../../network/settings/ports';
import type { FieldError, Path } from '../../support/field-error';
import type { FleetPort } from './agones-schema';

export interface ConvertedPorts {
  readonly network?: NetworkSpec;
  readonly errors: FieldError[];
  readonly losses: FieldError[];
}

/** Adds a Fleet's ports to `containers` (the game is first). Ports that Agones allocated become a HostPort network. */
export function convertPorts(ports: readonly FleetPort[], containers: readonly Container[], at: Path): ConvertedPorts {
  const hostPorts: HostPort[] = [];
  const [errors, losses]: [FieldError[], FieldError[]] = [[], []];
  ports.forEach((port, index) => {
    const { name, portPolicy = 'Dynamic', protocol = 'UDP', containerPort } = port;
    const errorAt = (field: string, message: string): FieldError => ({ path: [...at, index, field], message });
    const container = port.container ? containers.find((one) => one.name === port.container) : containers[0];
    if (!container)
      return void errors.push(errorAt('container', 'is not among containers; only those can be given a port'));
    if (portPolicy === 'Passthrough') {
      losses.push(
        errorAt('portPolicy', 'became SameAsHost; the game must read its port from /etc/shardkit/network-status'),
      );
      return void hostPorts.push({ port: 'SameAsHost', protocol, container: container.name });
    }
    if (!containerPort) return void (portPolicy === 'None' || errors.push(errorAt('containerPort', 'is required')));
    if (portPolicy === 'Static' && !port.hostPort)
      return void errors.push(errorAt('hostPort', 'is required when Static'));
    if (portPolicy === 'Dynamic') hostPorts.push({ port: containerPort, protocol, container: container.name });
    else
      losses.push(
        errorAt('portPolicy', `is ${portPolicy}, so the port is on the container and not among the server's addresses`),
      );
    const hostPort = portPolicy === 'Static' ? port.hostPort : undefined;
    for (const one of protocolsOf({ protocol })) {
      container.ports ??= [];
      const declared = container.ports;
      const same = declared.find((old) => old.containerPort === containerPort && (old.protocol ?? 'TCP') === one);
      const wanted = name && protocol === 'TCPUDP' ? `${name}-${one.toLowerCase()}` : name;
      const usable = !same && wanted && isPortName(wanted) && !declared.some((old) => old.name === wanted);
      if (wanted && !usable && same?.name !== wanted)
        losses.push(errorAt('name', 'cannot name a port of this container; find the port by its number'));
      if (same) Object.assign(same, compact({ hostPort }));
      else declared.push(omitUndefined({ name: usable ? wanted : undefined, containerPort, protocol: one, hostPort }));
    }
  });
  if (hostPorts.length === 0 || errors.length > 0) return { errors, losses };
  try {
    return { network: writeNetwork(BY_FACTORY.hostPort.type, { ports: hostPorts }, containers), errors, losses };
  } catch (error) {
    return { errors: [{ path: at, message: `cannot become a network: ${(error as Error).message}` }], losses };
  }
}
