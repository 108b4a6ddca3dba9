import type { ManagerDefinition } from '../../api/platform/process';

/** A port of a manager's pods. Its container port, its Service and its network policy rule all come from this. */
export interface ManagerPort {
  readonly name: string;
  readonly port: number;
  readonly service?: { readonly name: string; readonly port: number };
}

export const METRICS_PORT = 'http-metrics';
export const HEALTH_PORT = 'health';
export const WEBHOOK_PORT = 'webhook';

export function portsOf(manager: ManagerDefinition, webhookPort = manager.ports.webhook): ManagerPort[] {
  const { ports, admission, metricsService, services = [] } = manager;
  return [
    { name: METRICS_PORT, port: ports.metrics, service: { name: metricsService, port: ports.metrics } },
    { name: HEALTH_PORT, port: ports.health },
    { name: WEBHOOK_PORT, port: webhookPort, service: { name: admission.service, port: 443 } },
    ...services.map(({ name, portName, port }) => ({ name: portName, port, service: { name, port } })),
  ];
}
