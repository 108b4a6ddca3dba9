import { MANAGERS } from '../../../api/platform/managers';
import { MANAGER_JOBS, serversPerSet } from './series';

export interface AlertRule {
  readonly alert: string;
  readonly expr: string;
  readonly for: string;
  readonly labels: { readonly severity: 'warning' | 'critical' };
  readonly annotations: { readonly summary: string; readonly description: string };
}

// RE2 takes a bracketed dot literally, and it needs no escaping inside a PromQL string.
const WEBHOOKS = MANAGERS.flatMap(({ admission }) => admission.webhooks.map(({ name }) => name.replaceAll('.', '[.]')));
const SKIPPED = `apiserver_admission_webhook_fail_open_count{name=~"${WEBHOOKS.join('|')}"}`;

export const ALERTS: readonly AlertRule[] = [
  {
    alert: 'ShardkitManagerDown',
    expr: MANAGERS.map(
      ({ metricsService: job }) => `label_replace(absent(up{job="${job}"} == 1), "job", "${job}", "", "")`,
    ).join(' or '),
    for: '5m',
    labels: { severity: 'critical' },
    annotations: {
      summary: 'No pod behind {{ $labels.job }} answers.',
      description: 'Servers keep running, but none is started, replaced or updated. Describe the pods of the manager.',
    },
  },
  {
    alert: 'ShardkitNoLeader',
    expr: `max by (job) (shardkit_leader{${MANAGER_JOBS}}) == 0`,
    for: '5m',
    labels: { severity: 'critical' },
    annotations: {
      summary: 'No pod behind {{ $labels.job }} holds the lease.',
      description: 'The manager runs, but its controllers do not. Its log says why it cannot write its Lease.',
    },
  },
  {
    alert: 'ShardkitStandingDown',
    expr: `max by (job) (shardkit_standing_down{${MANAGER_JOBS}}) == 1`,
    for: '15m',
    labels: { severity: 'warning' },
    annotations: {
      summary: 'The manager behind {{ $labels.job }} does nothing, since another controller serves its kinds.',
      description: '`shardkit status` names that controller, and says what to do.',
    },
  },
  {
    alert: 'ShardkitReconcileFailing',
    expr: `max by (job, controller) (shardkit_queue_failing_keys{${MANAGER_JOBS}}) > 0`,
    for: '15m',
    labels: { severity: 'warning' },
    annotations: {
      summary: 'The {{ $labels.controller }} controller keeps failing.',
      description: 'The log of the leading manager names each object and its error.',
    },
  },
  {
    alert: 'ShardkitQueueBacklog',
    expr: `max by (job, controller) (shardkit_queue_depth{${MANAGER_JOBS}}) > 100`,
    for: '15m',
    labels: { severity: 'warning' },
    annotations: {
      summary: 'The {{ $labels.controller }} controller is falling behind.',
      description: 'Give the manager more CPU, or see whether the API server throttles it.',
    },
  },
  {
    alert: 'ShardkitWebhookFailing',
    // Only the API server can count these, because a blocked call never reaches the manager. Its counter first appears
    // with the value 1, which increase() misses, so `unless` also matches a new series.
    expr: `sum by (name) (increase(${SKIPPED}[15m]) > 0 or (${SKIPPED} unless ${SKIPPED} offset 15m)) > 0`,
    for: '1m',
    labels: { severity: 'warning' },
    annotations: {
      summary: 'The API server cannot reach the webhook {{ $labels.name }}.',
      description:
        'Writes go through unchecked, each after up to 3 s. Let the API server through to the webhook port, ' +
        'or set webhookPort to a port that is open.',
    },
  },
  {
    alert: 'ShardkitWebhookUntrusted',
    expr: `min by (job) (shardkit_webhook_ca_bundle_current{${MANAGER_JOBS}}) == 0`,
    for: '10m',
    labels: { severity: 'warning' },
    annotations: {
      summary: 'The webhook configuration for {{ $labels.job }} is missing or does not trust its certificate.',
      description: 'Writes go through unchecked. Apply the platform again, and see that nothing else writes caBundle.',
    },
  },
  {
    alert: 'ShardkitServersNotReady',
    expr: `${serversPerSet('ready')} / ${serversPerSet('current')} < 0.8`,
    for: '15m',
    labels: { severity: 'warning' },
    annotations: {
      summary: 'Under 80% of the servers of {{ $labels.gssNs }}/{{ $labels.gssName }} are ready.',
      description: 'Describe the set and its pods.',
    },
  },
  {
    alert: 'ShardkitBackupFailing',
    expr: 'max by (gssNs, gssName, state) (shardkit_backup_servers{state=~"failed|overdue|shrunk"}) > 0',
    for: '5m',
    labels: { severity: 'warning' },
    annotations: {
      summary: '{{ $labels.gssNs }}/{{ $labels.gssName }} has {{ $labels.state }} backups.',
      description: "The set's BackedUp condition names the server and the cause.",
    },
  },
  {
    alert: 'ShardkitBackupRepositoryDamaged',
    expr: 'max by (gssNs, gssName) (shardkit_backup_repository{state="damaged"}) > 0',
    for: '5m',
    labels: { severity: 'critical' },
    annotations: {
      summary: 'The backup repository of {{ $labels.gssNs }}/{{ $labels.gssName }} is damaged.',
      description: "The set's BackedUp condition says what was found, and how to mend it.",
    },
  },
  {
    alert: 'ShardkitBackupRepositoryUnchecked',
    expr: 'max by (gssNs, gssName) (shardkit_backup_repository{state="unchecked"}) > 0',
    for: '1h',
    labels: { severity: 'warning' },
    annotations: {
      summary: 'The backup repository of {{ $labels.gssNs }}/{{ $labels.gssName }} cannot be checked.',
      description: 'List the checks, with their causes: kubectl get repositorychecks -o wide.',
    },
  },
  {
    alert: 'ShardkitWorldHalfRestored',
    expr: 'max by (gssNs, gssName) (shardkit_half_restored_servers) > 0',
    for: '5m',
    labels: { severity: 'critical' },
    annotations: {
      summary: 'A failed restore keeps a server of {{ $labels.gssNs }}/{{ $labels.gssName }} stopped.',
      description: "The set's HalfRestored condition names the server, and says how to go on.",
    },
  },
];
