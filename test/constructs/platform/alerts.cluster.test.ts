// This is a cluster test because it needs promtool, and managers that serve real metrics.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { GAME_MANAGER } from '../../../lib/api/platform/game-manager';
import { WORKLOAD_MANAGER } from '../../../lib/api/platform/workload-manager';
import { eventually, gameServerSetManifest, run, useScope } from '../../support';
import { platformObjects } from '../../support/platform-objects';

const scope = useScope();

const objects = platformObjects({ monitoring: {}, crds: false });
const { spec: ruleFile } = objects.find(({ kind }) => kind === 'PrometheusRule');
const rules: any[] = ruleFile.groups.flatMap((group: any) => group.rules);
const board = JSON.parse(objects.find(({ metadata }) => metadata.labels.grafana_dashboard).data['shardkit.json']);
const queries: { expr: string; legendFormat: string }[] = board.panels.flatMap(({ targets = [] }: any) => targets);

function saved(name: string, content: object) {
  writeFileSync(join(scope.dir, name), stringify(content));
  return join(scope.dir, name);
}

const [game, workload] = [GAME_MANAGER.metricsService, WORKLOAD_MANAGER.metricsService];
const skipped = (name: string) => `apiserver_admission_webhook_fail_open_count{name="${name}",type="validating"}`;
const servers = (set: string, status: string) =>
  `okg_gameserversets_replicas_count{gssNs="games",gssName="${set}",gsStatus="${status}"}`;

/** One sample a minute. Each case holds series that must fire and series that must not, and is judged at minute 30 unless it names another. */
const CASES = [
  {
    alert: 'ShardkitManagerDown',
    series: {
      [`up{job="${game}",pod="a"}`]: '1x10 0x20',
      [`up{job="${workload}",pod="b"}`]: '0x30',
      [`up{job="${workload}",pod="c"}`]: '1x30',
    },
    fires: [{ job: game }],
  },
  { alert: 'ShardkitManagerDown', series: {}, fires: [{ job: game }, { job: workload }] },
  {
    alert: 'ShardkitNoLeader',
    series: {
      [`shardkit_leader{job="${game}",pod="a"}`]: '0x30',
      [`shardkit_leader{job="${workload}",pod="b"}`]: '1x28 0 0',
      [`shardkit_leader{job="${workload}",pod="c"}`]: '0x30',
    },
    fires: [{ job: game }],
  },
  {
    alert: 'ShardkitStandingDown',
    series: {
      [`shardkit_standing_down{job="${game}"}`]: '1x30',
      [`shardkit_standing_down{job="${workload}"}`]: '0x28 1 1',
    },
    fires: [{ job: game }],
  },
  {
    alert: 'ShardkitReconcileFailing',
    series: {
      [`shardkit_queue_failing_keys{job="${game}",controller="stuck"}`]: '1x30',
      [`shardkit_queue_failing_keys{job="${game}",controller="recent"}`]: '0x25 3x5',
    },
    fires: [{ job: game, controller: 'stuck' }],
  },
  {
    alert: 'ShardkitQueueBacklog',
    series: {
      [`shardkit_queue_depth{job="${game}",controller="slow"}`]: '500x30',
      [`shardkit_queue_depth{job="${game}",controller="burst"}`]: '0x25 5000x5',
    },
    fires: [{ job: game, controller: 'slow' }],
  },
  {
    alert: 'ShardkitWebhookFailing',
    series: {
      [skipped('vgameserverset.kb.io')]: '0+1x30',
      [skipped('vstatefulset.kb.io')]: '4x30',
      [skipped('other.example.com')]: '0+1x30',
    },
    fires: [{ name: 'vgameserverset.kb.io' }],
  },
  {
    alert: 'ShardkitWebhookFailing',
    series: { [skipped('vstatefulset.kb.io')]: '_x25 1x5' },
    fires: [{ name: 'vstatefulset.kb.io' }],
  },
  {
    alert: 'ShardkitWebhookUntrusted',
    series: {
      [`shardkit_webhook_ca_bundle_current{job="${game}"}`]: '1x10 0x20',
      [`shardkit_webhook_ca_bundle_current{job="${workload}"}`]: '1x27 0x2',
    },
    fires: [{ job: game }],
  },
  {
    alert: 'ShardkitServersNotReady',
    series: {
      [servers('broken', 'current')]: '10x30',
      [servers('broken', 'ready')]: '5x30',
      [servers('rolling', 'current')]: '10x30',
      [servers('rolling', 'ready')]: '8x30',
      [servers('stopped', 'current')]: '0x30',
      [servers('stopped', 'ready')]: '0x30',
    },
    fires: [{ gssNs: 'games', gssName: 'broken' }],
  },
  {
    alert: 'ShardkitBackupFailing',
    series: {
      'shardkit_backup_servers{gssNs="games",gssName="late",state="overdue"}': '0x10 2x20',
      'shardkit_backup_servers{gssNs="games",gssName="late",state="ok"}': '5x30',
      'shardkit_backup_servers{gssNs="games",gssName="mended",state="failed"}': '1x20 0x10',
      'shardkit_backup_servers{gssNs="games",gssName="wiped",state="shrunk"}': '0x10 1x20',
    },
    fires: [
      { gssNs: 'games', gssName: 'late', state: 'overdue' },
      { gssNs: 'games', gssName: 'wiped', state: 'shrunk' },
    ],
  },
  {
    alert: 'ShardkitBackupRepositoryDamaged',
    series: {
      'shardkit_backup_repository{gssNs="games",gssName="rotten",state="damaged"}': '0x10 1x20',
      'shardkit_backup_repository{gssNs="games",gssName="sound",state="damaged"}': '0x30',
      'shardkit_backup_repository{gssNs="games",gssName="sound",state="ok"}': '1x30',
    },
    fires: [{ gssNs: 'games', gssName: 'rotten' }],
  },
  {
    alert: 'ShardkitBackupRepositoryUnchecked',
    minute: 90,
    series: {
      'shardkit_backup_repository{gssNs="games",gssName="cut-off",state="unchecked"}': '0x10 1x80',
      'shardkit_backup_repository{gssNs="games",gssName="retried",state="unchecked"}': '0x55 1x35',
    },
    fires: [{ gssNs: 'games', gssName: 'cut-off' }],
  },
  {
    alert: 'ShardkitWorldHalfRestored',
    series: {
      'shardkit_half_restored_servers{gssNs="games",gssName="torn"}': '0x10 1x20',
      'shardkit_half_restored_servers{gssNs="games",gssName="whole"}': '0x30',
    },
    fires: [{ gssNs: 'games', gssName: 'torn' }],
  },
];

test.concurrent('promtool accepts the alerts, and each fires when it should and only then', async () => {
  expect(new Set(CASES.map(({ alert }) => alert))).toEqual(new Set(rules.map(({ alert }) => alert)));
  const file = saved('rules.yaml', ruleFile);
  expect(await run('promtool', ['check', 'rules', '--lint-fatal', file])).toContain(`${rules.length} rules found`);

  const tests = CASES.map(({ alert, series, fires, minute = 30 }) => {
    const { labels, annotations } = rules.find((rule) => rule.alert === alert);
    const exp_alerts = fires.map((own: Record<string, string>) => {
      const summary = annotations.summary.replace(/{{ \$labels\.(\w+) }}/g, (_: string, label: string) => own[label]);
      return { exp_labels: { ...labels, ...own }, exp_annotations: { ...annotations, summary } };
    });
    const input_series = Object.entries(series).map(([series, values]) => ({ series, values }));
    return {
      interval: '1m',
      input_series,
      alert_rule_test: [{ eval_time: `${minute}m`, alertname: alert, exp_alerts }],
    };
  });
  expect(await run('promtool', ['test', 'rules', saved('tests.yaml', { rule_files: [file], tests })])).toContain(
    'SUCCESS',
  );
});

test.concurrent("promtool parses each of the Grafana dashboard's queries", async () => {
  const records = queries.map(({ expr }, i) => ({ record: `query${i}`, expr: expr.replace('$__rate_interval', '5m') }));
  const file = saved('board.yaml', { groups: [{ name: 'board', rules: records }] });
  expect(await run('promtool', ['check', 'rules', file])).toContain(`${queries.length} rules found`);
});

/** Prometheus's own, and the API server's, which test/controllers/platform/platform.installed.test.ts looks for. */
const FOREIGN_METRICS = ['up', 'apiserver_admission_webhook_fail_open_count'];
const TARGET_LABELS = ['job', 'pod'];

function namesIn(expr: string) {
  const grouped = [...expr.matchAll(/\bby \(([^)]*)\)/g)].flatMap(([, list]) => list.split(', '));
  const matched = [...expr.matchAll(/(\w+)=~?"/g)].map(([, label]) => label);
  const bare = expr.replace(/"[^"]*"/g, '').replace(/{[^}]*}|\[[^\]]*\]|\bby \([^)]*\)|\boffset \w+/g, ' ');
  const words: string[] = bare.match(/\b[a-z]\w*\b(?!\s*\()/gi) ?? [];
  return {
    metrics: words.filter((word) => !['or', 'and', 'unless', ...FOREIGN_METRICS].includes(word)),
    labels: [...grouped, ...matched].filter((label) => !TARGET_LABELS.includes(label)),
  };
}

test.concurrent(
  'the alerts and the Grafana dashboard name only metrics and labels that the managers serve',
  async () => {
    const used = [...rules, ...queries].map(({ expr }) => namesIn(expr));
    expect(used.flatMap(({ metrics }) => metrics)).toEqual(
      expect.arrayContaining(['shardkit_leader', 'okg_gameservers_state_count', 'process_cpu_seconds_total']),
    );
    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const template = { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] };
    const spec = { shardkit: { backup: { repositorySecret: 'worlds' } } };
    await scope.apply(gameServerSetManifest('arena', { replicas: 1, template, spec }));
    await eventually(async () => {
      const lines = (await Promise.all([scope.game.metrics(), scope.workload.metrics()])).join('\n').split('\n');
      const missing = used.flatMap(({ metrics, labels }) =>
        metrics.flatMap((metric) => {
          const sample = lines.find((line) => line.split(/[{ ]/)[0] === metric);
          if (!sample) return [metric];
          return labels
            .filter((label) => !new RegExp(`[{,]${label}="`).test(sample))
            .map((label) => `${metric}{${label}}`);
        }),
      );
      expect(missing).toEqual([]);
    });
  },
);
