import { type PortRange, portsOf, rangeProblem, sizeOf } from '../../config';
import { messages } from '../../provider';
import { integer, portNumber } from '../../settings/codecs';
import { trafficPolicy } from '../../settings/common';
import { portProtocols } from '../../settings/ports';
import { list, single, strict, type ValuesOf, withDefault } from '../../settings/setting';
import { inName, lineName } from './common';

// Load balancers that are created as a set grows. A server's ports are computed from its id, so there are no port
// claims.

export const onDemandSettings = {
  ports: strict(portProtocols()),
  lines: withDefault(
    ['BGP'],
    strict(list('EipIspTypes', lineName, 'A load balancer for each line. One with `intranet` in its name is private.')),
  ),
  minPort: withDefault(1000, strict(single('MinPort', portNumber, 'The lowest port of each load balancer.'))),
  maxPort: withDefault(1499, strict(single('MaxPort', portNumber, 'The highest.'))),
  blockPorts: strict(list('BlockPorts', portNumber, 'Ports never to hand out.')),
  spareBalancers: withDefault(
    1,
    strict(single('ReserveNlbNum', integer(0, 100), 'Load balancers made ahead, for each line.')),
  ),
  externalTrafficPolicy: trafficPolicy('Local'),
};
type Values = ValuesOf<typeof onDemandSettings>;

export function rangeOf({ minPort: min, maxPort: max, blockPorts = [] }: Values): PortRange {
  return { min, max, blocked: blockPorts.filter((port) => port >= min && port <= max) };
}

/** The number of servers that fit on one load balancer. */
function capacityOf(values: Values): number {
  return Math.floor(sizeOf(rangeOf(values)) / values.ports.length);
}

export function balancerIndexOf(id: number, values: Values): number {
  return Math.floor(id / capacityOf(values));
}

export function balancerName(set: string, line: string, index: number): string {
  return `${set}-${inName(line)}-${index}`;
}

/** Every line and index that a set with this highest id needs. */
export function balancersFor(highestId: number, values: Values): { line: string; index: number }[] {
  const length = balancerIndexOf(highestId, values) + values.spareBalancers + 1;
  return values.lines.flatMap((line) => Array.from({ length }, (_, index) => ({ line, index })));
}

export function idsOn(index: number, values: Values): number[] {
  const length = capacityOf(values);
  return Array.from({ length }, (_, slot) => index * length + slot);
}

export function isPrivate(line: string): boolean {
  return line.toLowerCase().includes('intranet');
}

/** A server's ports, consecutive from `MinPort`. A blocked port is replaced by one from the unused top of the range. */
export function portsInPlace(id: number, values: Values): number[] {
  const { min, max, blocked = [] } = rangeOf(values);
  const [capacity, count] = [capacityOf(values), values.ports.length];
  const displaced = [...new Set(blocked)].sort((a, b) => a - b);
  const top = displaced.length > 0 ? [...portsOf({ min: min + capacity * count, max, blocked })] : [];
  return values.ports.map((_, item) => {
    const port = min + (id % capacity) * count + item;
    return top[displaced.indexOf(port)] ?? port;
  });
}

export function onDemandErrors(values: Values): string[] {
  const problem = rangeProblem(rangeOf(values));
  return messages(
    problem && `has a range of MinPort to MaxPort that ${problem}`,
    !problem &&
      capacityOf(values) < 1 &&
      'has too few ports from MinPort to MaxPort for even one server; widen the range',
    new Set(values.lines.map(inName)).size < values.lines.length && 'has a line twice in EipIspTypes',
  );
}
