// docs/monitoring.md, with the Prometheus Operator and a Prometheus that it runs as a pod.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigMaps, Pods } from '../../../lib/api/kubernetes/resources';
import { GAME_MANAGER } from '../../../lib/api/platform/game-manager';
import { MANAGERS } from '../../../lib/api/platform/managers';
import { ALERTS } from '../../../lib/constructs/platform/monitoring/alerts';
import { api, eventually, kubectl, run, usePlatform } from '../../support';
import { gameSets } from '../../support/game-sets';
import { installPlatform } from '../../support/installed';
import { installCrdsOf, programPath, startProgram } from '../../support/neighbours/programs';

const scope = usePlatform({ install: false });
const labels = { release: 'prometheus' };
const PATIENT = { timeoutMs: 120_000 };
const RBAC = 'rbac.authorization.k8s.io';

async function ask(path: string, parameters = {}) {
  const { podIP } = (await scope.get(Pods, 'prometheus-main-0')).status;
  const reply = await fetch(`http://${podIP}:9090/api/v1/${path}?${new URLSearchParams(parameters)}`);
  const body = await reply.json();
  expect(body).toMatchObject({ status: 'success' });
  return body.data;
}

const query = async (query: string) => (await ask('query', { query })).result;
const alerts = async () => (await ask('alerts')).alerts;

beforeAll(async () => {
  await installCrdsOf('prometheus-operator');
  const reloader = 'prometheus-config-reloader';
  cpSync(programPath(reloader), join(scope.dir, 'root/bin', reloader));
  await run('host-image', [`${reloader}:1`, programPath(reloader), join(scope.dir, 'root')]);
  await run('host-image', ['prometheus:2', programPath('prometheus')]);
  startProgram(scope, 'prometheus-operator', [
    'prometheus-operator',
    `--${reloader}=registry.example.com/${reloader}:1`,
    '--web.listen-address=127.0.0.1:0',
  ]);
  await installPlatform({ monitoring: { labels } });

  const name = 'prometheus';
  const selector = { matchLabels: labels };
  for (const object of [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'view' },
      subjects: [{ kind: 'ServiceAccount', ...scope.ref(name) }],
    },
    {
      apiVersion: 'monitoring.coreos.com/v1',
      kind: 'Prometheus',
      metadata: { name: 'main' },
      spec: {
        image: 'registry.example.com/prometheus:2',
        // As in `fetch`; that build does not report it.
        version: 'v2.34.0',
        serviceAccountName: name,
        scrapeInterval: '2s',
        evaluationInterval: '2s',
        serviceMonitorSelector: selector,
        serviceMonitorNamespaceSelector: {},
        ruleSelector: selector,
        ruleNamespaceSelector: {},
      },
    },
  ])
    await scope.apply(object);
  await gameSets(scope).make('arena', { replicas: 2 });
  await eventually(() => ask('targets')).catch(async (cause) => {
    throw new Error(await kubectl(['-n', scope.namespace, 'logs', 'prometheus-main-0', '--all-containers']), { cause });
  });
}, 300_000);

test("every replica of both managers is scraped, as the job of its manager's metrics Service", async () => {
  const jobs = MANAGERS.flatMap(({ metricsService }) => Array(2).fill(`${metricsService} up`)).sort();
  await eventually(async () => {
    const { activeTargets } = await ask('targets');
    expect(activeTargets.map(({ labels, health }) => `${labels.job} ${health}`).sort()).toEqual(jobs);
  }, PATIENT);
}, 150_000);

test("servers are counted once, under their own namespace and not the manager's", () =>
  eventually(async () =>
    expect(await query('sum by (namespace) (okg_gameservers_opsState_count{gssName="arena"})')).toEqual([
      { metric: { namespace: scope.namespace }, value: [expect.any(Number), '2'] },
    ]),
  ));

test('every panel of the Grafana dashboard has data, and a name for each line', async () => {
  const { data } = await api.get(ConfigMaps, { namespace: GAME_MANAGER.namespace, name: 'shardkit-dashboard' });
  const targets = JSON.parse(data['shardkit.json']).panels.flatMap(({ targets = [] }) => targets);
  expect(targets).not.toEqual([]);
  for (const { expr, legendFormat } of targets) {
    const named = [...legendFormat.matchAll(/{{(\w+)}}/g)].map(([, label]) => label);
    await eventually(async () => {
      const series = await query(expr.replaceAll('$__rate_interval', '1m'));
      const nameless = series.filter(({ metric }) => named.some((label) => !metric[label]));
      expect({ expr, hasData: series.length > 0, nameless }).toEqual({ expr, hasData: true, nameless: [] });
    });
  }
});

test('every alert is evaluated, and none fires on a healthy platform', () =>
  eventually(async () => {
    const rules = (await ask('rules')).groups.flatMap(({ rules }) => rules);
    expect(rules.map(({ name, health, state }) => [name, health, state])).toEqual(
      ALERTS.map(({ alert }) => [alert, 'ok', 'inactive']),
    );
  }));

test('an alert names the manager that has stopped', async () => {
  const { namespace, deployment, metricsService: job } = GAME_MANAGER;
  await kubectl(['-n', namespace, 'scale', `deployment/${deployment}`, '--replicas=0']);
  await eventually(
    async () =>
      expect(await alerts()).toMatchObject([
        {
          labels: { alertname: 'ShardkitManagerDown', job, severity: 'critical' },
          annotations: { summary: `No pod behind ${job} answers.` },
          state: 'pending',
        },
      ]),
    PATIENT,
  );
}, 150_000);
