import { MANAGER_JOBS, serversPerSet } from './series';

interface Graph {
  readonly title: string;
  readonly expr: string;
  readonly legend: string;
  /** A Grafana unit. */
  readonly unit?: string;
}

const rate = (metric: string): string => `rate(${metric}{${MANAGER_JOBS}}[$__rate_interval])`;

// `max`, because for a moment both the old and the new leader have series.
const ROWS: Record<string, readonly Graph[]> = {
  Servers: [
    {
      title: 'By state',
      expr: 'label_replace(max by (state) (okg_gameservers_state_count), "state", "No status yet", "state", "")',
      legend: '{{state}}',
    },
    {
      title: 'By opsState',
      expr: 'sum by (opsState) (max by (namespace, gssName, opsState) (okg_gameservers_opsState_count))',
      legend: '{{opsState}}',
    },
    { title: 'Ready, by set', expr: serversPerSet('ready'), legend: '{{gssNs}}/{{gssName}}' },
    {
      title: 'Not ready, by set',
      expr: `${serversPerSet('current')} - ${serversPerSet('ready')}`,
      legend: '{{gssNs}}/{{gssName}}',
    },
  ],
  Controllers: [
    {
      title: 'Reconciles',
      expr: `sum by (controller, result) (${rate('shardkit_reconciles_total')})`,
      legend: '{{controller}} {{result}}',
      unit: 'ops',
    },
    {
      title: 'Reconcile time, 99th percentile',
      expr: `histogram_quantile(0.99, sum by (controller, le) (${rate('shardkit_reconcile_duration_seconds_bucket')}))`,
      legend: '{{controller}}',
      unit: 's',
    },
    { title: 'Waiting in queues', expr: 'max by (controller) (shardkit_queue_depth)', legend: '{{controller}}' },
    { title: 'Failing objects', expr: 'max by (controller) (shardkit_queue_failing_keys)', legend: '{{controller}}' },
  ],
  Managers: [
    {
      title: 'Requests to the API server',
      expr: `sum by (method, code) (${rate('shardkit_api_requests_total')})`,
      legend: '{{method}} {{code}}',
      unit: 'reqps',
    },
    { title: 'Leader', expr: `shardkit_leader{${MANAGER_JOBS}}`, legend: '{{pod}}' },
    { title: 'CPU cores', expr: rate('process_cpu_seconds_total'), legend: '{{pod}}' },
    { title: 'Memory', expr: `process_resident_memory_bytes{${MANAGER_JOBS}}`, legend: '{{pod}}', unit: 'bytes' },
  ],
};

/** Grafana's grid is 24 columns wide. */
const SIZE = { w: 12, h: 8 };

/** The dashboard, in Grafana's JSON model. */
export function dashboard(): object {
  const datasource = { type: 'prometheus', uid: '${datasource}' };
  const panels: object[] = [];
  let y = 0;
  for (const [title, graphs] of Object.entries(ROWS)) {
    panels.push({ id: panels.length + 1, type: 'row', title, gridPos: { x: 0, y, w: 24, h: 1 } });
    graphs.forEach(({ title, expr, legend, unit = 'short' }, index) => {
      panels.push({
        id: panels.length + 1,
        type: 'timeseries',
        title,
        datasource,
        gridPos: { x: (index % 2) * SIZE.w, y: y + 1 + Math.floor(index / 2) * SIZE.h, ...SIZE },
        fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
        targets: [{ refId: 'A', datasource, expr, legendFormat: legend }],
      });
    });
    y += 1 + Math.ceil(graphs.length / 2) * SIZE.h;
  }
  return {
    uid: 'shardkit',
    title: 'Game servers',
    tags: ['shardkit'],
    schemaVersion: 39,
    refresh: '30s',
    time: { from: 'now-3h', to: 'now' },
    templating: { list: [{ name: 'datasource', label: 'Data source', type: 'datasource', query: 'prometheus' }] },
    panels,
  };
}
