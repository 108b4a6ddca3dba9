import type { Container, ContainerPort } from 'kubernetes-types/core/v1';
import type { AgonesSdk } from '../../api/agones-sdk/schema';
import type { NetworkSpec } from '../../api/game-server-set';
import { isPortName } from '../../api/kubernetes/names';
import { isNativeSidecar } from '../../api/kubernetes/pods';
import { compact, omitUndefined } from '../../constructs/workload/merge';
import { writeNetwork } from '../../network/from-props';
import { BY_FACTORY } from '../../network/providers';
import { type HostPort, protocolsOf } from '../../network/settings/ports';
import type { FieldError, Path } from '../../support/field-error';
import type { FleetPort } from './agones-schema';

export interface ConvertedPorts {
  readonly network?: NetworkSpec;
  /** The ports as the game sees them. */
  readonly named: NonNullable<AgonesSdk['ports']>;
  readonly errors: FieldError[];
}

/** Adds a Fleet's ports to `containers` (the game is first). Those on the node become a HostPort network. */
export function convertPorts(ports: readonly FleetPort[], containers: readonly Container[], at: Path): ConvertedPorts {
  const hostPorts: HostPort[] = [];
  const named: ConvertedPorts['named'] = [];
  const errors: FieldError[] = [];
  ports.forEach((port, index) => {
    const { name = 'default', portPolicy = 'Dynamic', protocol = 'UDP', containerPort } = port;
    const fail = (field: string, message: string): void => void errors.push({ path: [...at, index, field], message });
    const container = port.container ? containers.find((one) => one.name === port.container) : containers[0];
    if (!container) return fail('container', 'is neither among containers nor a sidecar among initContainers');
    const number = portPolicy === 'Passthrough' ? 'SameAsHost' : containerPort;
    if (!number) return portPolicy === 'None' ? undefined : fail('containerPort', 'is required');
    if (portPolicy === 'Static' && !port.hostPort) return fail('hostPort', 'is required when Static');
    named.push(omitUndefined({ name, port: number, protocol: protocol === 'UDP' ? undefined : protocol }));
    if (portPolicy === 'Dynamic' || portPolicy === 'Passthrough')
      hostPorts.push({ port: number, protocol, container: container.name });
    if (number === 'SameAsHost') return;
    const hostPort = portPolicy === 'Static' ? port.hostPort : undefined;
    // The kubelet maps no port of an init container.
    const declarer = (hostPort && isNativeSidecar(container) && containers[0]) || container;
    for (const one of protocolsOf({ protocol })) {
      const wanted = protocol === 'TCPUDP' ? port.name && `${port.name}-${one.toLowerCase()}` : port.name;
      declare(declarer, { name: wanted, containerPort: number, protocol: one, hostPort });
    }
  });
  const isOnNode = hostPorts.length > 0 || ports.some(({ portPolicy }) => portPolicy === 'Static');
  if (!isOnNode || errors.length > 0) return { named, errors };
  try {
    return { network: writeNetwork(BY_FACTORY.hostPort.type, { ports: hostPorts }, containers), named, errors };
  } catch (error) {
    return { named, errors: [{ path: at, message: `cannot become a network: ${(error as Error).message}` }] };
  }
}

/** The port keeps its name only if a container's port can have it. */
function declare(container: Container, { name, ...port }: ContainerPort): void {
  container.ports ??= [];
  const declared = container.ports;
  const same = declared.find(
    (old) => old.containerPort === port.containerPort && (old.protocol ?? 'TCP') === port.protocol,
  );
  const isUsable = name && isPortName(name) && !declared.some((old) => old.name === name);
  if (same) Object.assign(same, compact({ hostPort: port.hostPort }));
  else declared.push(omitUndefined({ name: isUsable ? name : undefined, ...port }));
}
