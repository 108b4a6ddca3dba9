import type { Construct } from 'constructs';
import { GAME_MANAGER } from '../../../api/platform/game-manager';
import type { ManagerDefinition } from '../../../api/platform/process';
import { METRICS_PORT } from '../manager-ports';
import { addObject } from '../objects';
import { labelsOf } from '../process-pod';
import type { MonitoringProps } from '../props';
import { ALERTS } from './alerts';
import { dashboard } from './dashboard';

const OPERATOR = 'monitoring.coreos.com/v1';

export function addMonitoring(scope: Construct, props: MonitoringProps, managers: readonly ManagerDefinition[]): void {
  const { labels, scrapeInterval } = props;
  const { namespace } = GAME_MANAGER;
  for (const manager of (props.serviceMonitor ?? true) ? managers : []) {
    const interval = scrapeInterval && `${scrapeInterval.toSeconds()}s`;
    addObject(scope, {
      apiVersion: OPERATOR,
      kind: 'ServiceMonitor',
      metadata: { name: manager.deployment, namespace: manager.namespace, labels },
      spec: {
        selector: { matchLabels: labelsOf(manager.entry) },
        // Without honorLabels, the `namespace` of a game's series would become the manager's.
        endpoints: [{ port: METRICS_PORT, path: '/metrics', honorLabels: true, interval }],
      },
    });
  }
  if (props.alerts ?? true) {
    addObject(scope, {
      apiVersion: OPERATOR,
      kind: 'PrometheusRule',
      metadata: { name: 'shardkit', namespace, labels },
      spec: { groups: [{ name: 'shardkit', rules: ALERTS }] },
    });
  }
  if (props.dashboard ?? true) {
    addObject(scope, {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'shardkit-dashboard', namespace, labels: { grafana_dashboard: '1', ...labels } },
      data: { 'shardkit.json': `${JSON.stringify(dashboard(), undefined, 2)}\n` },
    });
  }
}
