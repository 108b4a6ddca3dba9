import { setTimeout as sleep } from 'node:timers/promises';
import { GameServers } from '../../lib/api/game-server';
import { auditMark } from '../support/audit';
import { run } from '../support/commands';
import { daemonMetric } from '../support/daemon';
import { eventually } from '../support/eventually';
import { InstalledScope } from '../support/installed';
import { gameServerSetManifest } from '../support/manifests';
import { OPENARENA, publishOpenArena } from '../support/openarena';
import { cpuSeconds, peakMemoryMiB } from './measure';
import type { Scenario } from './scenario';

const PROBES_PER_SERVER = 10;
const PATIENT = { timeoutMs: 300_000 };

const HANDLERS = [
  { exec: { command: ['cat', '/tmp/load'] } },
  ...Array(5).fill({ httpGet: { port: 8080, path: '/load' } }),
  ...Array(4).fill({ tcpSocket: { port: 8080 } }),
];
const WEB = { command: ['sh', '-c', 'echo 3 > /tmp/load; exec httpd -f -p 8080 -h /tmp'] };

export const daemon: Scenario = {
  name: 'daemon',
  summary: "the node daemon's memory, CPU and writes while it runs probes whose results are steady",
  size: 100,
  realNode: true,
  async run({ size, report }) {
    const scope = new InstalledScope('bench');
    await scope.open();
    // The cluster has a process namespace of its own, with one real node in it.
    const pid = Number(await run('pgrep', ['--newest', '--full', '--', '--socket=/run/containerd']));
    report({ name: 'peak memory with nothing to do', value: peakMemoryMiB(pid), unit: 'MiB' });
    const emptyNode = await run(process.execPath, ['-p', 'process.memoryUsage.rss() / 2 ** 20']);
    report({ name: 'memory of a Node process that runs no code', value: Math.round(Number(emptyNode)), unit: 'MiB' });

    async function steady(name: string, seconds: number, atMost?: number) {
      // The real node writes its status without end, so only the platform can come to rest.
      await eventually(async () => {
        const mark = auditMark();
        await sleep(5000);
        return scope.writes(mark).length === 0;
      }, PATIENT);
      const [since, before] = [auditMark(), cpuSeconds(pid)];
      await sleep(seconds * 1000);
      report({ name: `${name}: peak memory`, value: peakMemoryMiB(pid), unit: 'MiB', atMost });
      report({ name: `${name}: CPU`, value: ((cpuSeconds(pid) - before) / seconds) * 100, unit: '% of a core' });
      report({
        name: `${name}: the platform's writes in ${seconds} s`,
        value: scope.writes(since).length,
        atMost: 0,
      });
    }

    const replicas = Math.ceil(size / PROBES_PER_SERVER);
    const serviceQualities = HANDLERS.map((handler, index) => ({
      name: `q${index}`,
      permanent: false,
      initialDelaySeconds: 1,
      timeoutSeconds: 30,
      ...handler,
    }));
    await scope.apply(
      gameServerSetManifest('probed', { real: true, replicas, container: WEB, spec: { serviceQualities } }),
    );
    await eventually(async () => {
      const verdicts = (await scope.list(GameServers)).flatMap(
        ({ status }) => status?.serviceQualitiesConditions ?? [],
      );
      return verdicts.filter(({ status }) => status === 'True').length === replicas * PROBES_PER_SERVER;
    }, PATIENT);
    await steady(`${await daemonMetric('shardkit_daemon_probes')} probes`, 60, 80);

    await publishOpenArena(scope.dir);
    const shardkit = { players: { protocol: 'quake3', port: 'game' } };
    await scope.apply(gameServerSetManifest('arena', { real: true, container: OPENARENA, spec: { shardkit } }));
    await eventually(async () => (await scope.get(GameServers, 'arena-0')).status.shardkit.players.count === 0);
    await steady('with a query protocol too', 20);

    const problems = await scope.finish();
    if (problems.length > 0) throw new Error(problems.join('\n'));
  },
};
