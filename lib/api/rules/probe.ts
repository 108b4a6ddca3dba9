import { type Fault, faultIf, under } from '../fault';
import { isPortName } from '../names';
import type { PlayerQuery } from '../schema/players';
import type { HttpGet, Probe } from '../schema/probe';

const HEADER_NAME = /^[-A-Za-z0-9!#$%&'*+.^_`|~]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

export function probeFaults(probe: Probe): Fault[] {
  if (probe.grpc) return [{ path: ['grpc'], message: 'is not supported; use exec, httpGet or tcpSocket' }];
  const { tcpSocket } = probe;
  return [
    ...oneOfFaults(probe, ['exec', 'httpGet', 'tcpSocket']),
    ...handlerFaults(probe),
    ...(tcpSocket ? under(['tcpSocket'], addressFaults(tcpSocket)) : []),
  ];
}

export function playerQueryFaults(query: PlayerQuery): Fault[] {
  const { protocol, port } = query;
  const misplaced = protocol ? (['countField', 'capacityField'] as const) : (['port', 'ignoreBots'] as const);
  return [
    ...oneOfFaults(query, ['protocol', 'httpGet', 'exec']),
    ...handlerFaults(query),
    ...faultIf(protocol && port === undefined, ['port'], 'is required with a protocol'),
    ...(port === undefined ? [] : portFaults(port)),
    ...misplaced.flatMap((field) =>
      faultIf(query[field] !== undefined, [field], `has no meaning ${protocol ? 'with' : 'without'} a protocol`),
    ),
  ];
}

function oneOfFaults<T extends object>(value: T, fields: readonly (keyof T & string)[]): Fault[] {
  const given = fields.filter((field) => value[field] !== undefined);
  const got = given.length === 0 ? 'none' : given.join(' and ');
  return faultIf(given.length !== 1, [], `must have exactly one of ${fields.join(', ')}, got ${got}`);
}

function handlerFaults({ exec, httpGet }: Pick<Probe, 'exec' | 'httpGet'>): Fault[] {
  return [
    ...faultIf(exec && !exec.command?.[0], ['exec', 'command'], 'must name a program'),
    ...(httpGet ? under(['httpGet'], httpFaults(httpGet)) : []),
  ];
}

function httpFaults(request: HttpGet): Fault[] {
  const { path, scheme = 'HTTP', httpHeaders = [] } = request;
  return [
    ...addressFaults(request),
    ...faultIf(!path, ['path'], 'is required, such as "/"'),
    ...faultIf(!['HTTP', 'HTTPS'].includes(scheme), ['scheme'], `must be HTTP or HTTPS, got ${JSON.stringify(scheme)}`),
    ...httpHeaders.flatMap(({ name, value }, index) =>
      faultIf(!HEADER_NAME.test(name) || !HEADER_VALUE.test(value), ['httpHeaders', index], 'is not an HTTP header'),
    ),
  ];
}

function addressFaults({ host, port }: Pick<HttpGet, 'host' | 'port'>): Fault[] {
  return [...faultIf(host, ['host'], 'must be left out: a probe talks to its own pod'), ...portFaults(port)];
}

function portFaults(port: number | string): Fault[] {
  const valid = typeof port === 'number' ? port >= 1 && port <= 65535 : isPortName(port);
  const message = `must be a number from 1 to 65535 without quotes, or a port's name, got ${JSON.stringify(port)}`;
  return faultIf(!valid, ['port'], message);
}
