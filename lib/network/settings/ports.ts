import type { ContainerPort } from 'kubernetes-types/core/v1';
import { bad, type Codec, portNumber } from './codecs';
import { type DeclaredContainer, itemsOf, list, type Setting } from './setting';

const PROTOCOLS = ['TCP', 'UDP', 'TCPUDP', 'SCTP'] as const;

/** `TCPUDP` serves both protocols on one public port. */
export type NetworkProtocol = (typeof PROTOCOLS)[number];

/** A container port that players reach. */
export interface ExposedPort {
  /** The number that the container listens on. */
  readonly port: number;
  /** @default 'TCP' */
  readonly protocol?: NetworkProtocol;
}

/** A container port that gets a port of its node. */
export interface HostPort {
  /** `SameAsHost` makes the container's port the one drawn on the node. */
  readonly port: number | 'SameAsHost';
  /** @default 'TCP' */
  readonly protocol?: NetworkProtocol;
  /** @default - the container that declares the port, or else the first */
  readonly container?: string;
}

export function protocolsOf({ protocol = 'TCP' }: { protocol?: NetworkProtocol }): string[] {
  return protocol === 'TCPUDP' ? ['TCP', 'UDP'] : [protocol];
}

/** Such as `7777/UDP`. It identifies the container port in a port claim. */
export function slotOf({ port, protocol = 'TCP' }: ExposedPort): string {
  return `${port}/${protocol}`;
}

function withProtocol<Port>(number: Codec<Port>): Codec<{ port: Port; protocol?: NetworkProtocol }> {
  return {
    syntax: 'port[/PROTOCOL]',
    parse(text) {
      const [first = '', ...rest] = text.split('/');
      const port = number.parse(first);
      if (rest.length === 0) return { port };
      const protocol = PROTOCOLS.find((known) => known === rest.join('/'));
      return { port, protocol: protocol ?? bad('a port with /TCP, /UDP, /TCPUDP or /SCTP, in capitals', text, true) };
    },
    format: ({ port, protocol }) => (protocol === undefined ? String(port) : `${String(port)}/${protocol}`),
  };
}

/** The ports of the first container only, so that a sidecar's port is never exposed by default. */
export function gamePorts([game]: readonly DeclaredContainer[]): readonly ContainerPort[] {
  return game?.ports ?? [];
}

/** A number declared for both TCP and UDP becomes one `TCPUDP` port, since clients expect one number for both. */
function declaredPorts(containers: readonly DeclaredContainer[]): ExposedPort[] {
  const open = gamePorts(containers).filter(({ hostPort }) => !hostPort);
  const has = (port: number, wanted: string): boolean =>
    open.some(({ containerPort, protocol = 'TCP' }) => containerPort === port && protocol === wanted);
  return distinct(
    open.map(({ containerPort: port, protocol = 'TCP' }) => ({
      port,
      protocol: protocol !== 'SCTP' && has(port, 'TCP') && has(port, 'UDP') ? 'TCPUDP' : (protocol as NetworkProtocol),
    })),
  );
}

function distinct(ports: readonly ExposedPort[]): ExposedPort[] {
  return [...new Map(ports.map((port) => [slotOf(port), port])).values()];
}

export function portProtocols({ lastWins = false } = {}): Setting<readonly ExposedPort[], 'defaulted'> {
  const ports = list('PortProtocols', withProtocol(portNumber), 'Container ports that players reach.', { lastWins });
  return {
    ...ports,
    presence: 'defaulted',
    read(entries, attempt) {
      const seen = new Set<string>();
      return ports.read(entries, attempt)?.flatMap((item) =>
        attempt(entries.at(-1)!, () => {
          const keys = protocolsOf(item).map((protocol) => `${item.port}/${protocol}`);
          if (keys.some((key) => seen.has(key))) bad('free of repeats', slotOf(item));
          for (const key of keys) seen.add(key);
          return item;
        }),
      );
    },
    complete: (given, containers) => given ?? declaredPorts(containers),
  };
}

const hostPortItem = withProtocol<HostPort['port']>({
  ...portNumber,
  parse: (text) => (text === 'SameAsHost' ? text : portNumber.parse(text)),
});

const CONTAINER_PORTS = 'ContainerPorts';

export const containerPorts: Setting<readonly HostPort[], 'defaulted'> = {
  name: CONTAINER_PORTS,
  doc: 'Container ports that each get a port of the node. The port `SameAsHost` takes the number drawn.',
  syntax: 'container:port[/PROTOCOL],…; repeatable',
  presence: 'defaulted',
  fallback: [],
  read(entries, attempt) {
    const ports = entries.flatMap((entry) => {
      const [, container, items = ''] = /^([^:]+):(.+)$/.exec(entry.value) ?? [];
      if (!container) return attempt(entry, () => bad('like "game:7777/UDP,8080"', entry.value));
      return itemsOf(items).flatMap((item) => attempt(entry, () => ({ container, ...hostPortItem.parse(item) })));
    });
    return entries.length > 0 ? ports : undefined;
  },
  write: (ports) =>
    [...new Set(ports.map(({ container }) => container))].map((name) => {
      const items = ports.filter(({ container }) => container === name).map((item) => hostPortItem.format(item));
      return { name: CONTAINER_PORTS, value: `${name}:${items.join(',')}` };
    }),
  complete(given, containers) {
    if (!given) return declaredPorts(containers).map((port) => ({ container: containers[0]?.name, ...port }));
    return given.map((item) => {
      const declares = containers.find(({ ports }) => ports?.some(({ containerPort }) => containerPort === item.port));
      return { ...item, container: item.container ?? (declares ?? containers[0])?.name };
    });
  },
};
