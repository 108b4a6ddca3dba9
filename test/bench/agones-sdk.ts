import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { GameServers } from '../../lib/api/game-server';
import { AllocatorClient } from '../../lib/api/allocation/client';
import { ConfigMaps, Events, Services } from '../../lib/api/kubernetes/resources';
import { matchmakerOf } from '../support/allocation';
import { api } from '../support/api';
import { auditLog, auditMark } from '../support/audit';
import { spawnChild } from '../support/commands';
import { eventually } from '../support/eventually';
import { InstalledScope } from '../support/installed';
import { gameServerSetManifest, hostPortNetwork } from '../support/manifests';
import { BASELINE_NAMESPACE } from './fleet';
import { median, untilQuiet } from './measure';
import type { Scenario } from './scenario';

const URL = 'http://127.0.0.1:9358';
const PING = `trap exit TERM; while :; do wget -qO /dev/null --post-data {} ${URL}/health; sleep 2 & wait; done`;

/** Runs in a pod's network namespace, as its game would. It prints the wall-clock time of each thing that it sees. */
const GAME = `
const { get, request } = require('http');
const lines = (input) => require('readline').createInterface({ input });
const say = (what) => console.log(what, performance.timeOrigin + performance.now());
get('${URL}/watch/gameserver', (events) => lines(events).on('line', (line) => say(JSON.parse(line).result.status.state)));
lines(process.stdin).on('line', (path) => (say('called'), request('${URL}' + path, { method: 'POST' }, (reply) => reply.resume()).end()));`;

const nowMs = () => performance.timeOrigin + performance.now();

function sidecars() {
  const read = (pid: string, file: string) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc').flatMap((pid) => {
    const name = /^node\0[^]*\0--url=\S*\/servers\/([\w-]+)/.exec(read(pid, 'cmdline'))?.[1];
    return name ? { pid, name, pssMiB: Number(/^Pss: +(\d+)/m.exec(read(pid, 'smaps_rollup'))?.[1]) / 1024 } : [];
  });
}

export const agonesSdk: Scenario = {
  name: 'agones-sdk',
  summary: 'What an idle sidecar costs, and how soon a game and the allocator hear of each other',
  size: 10,
  realNode: true,
  async run({ size, report }) {
    const scope = new InstalledScope('bench');
    await scope.open();
    const spec = { network: hostPortNetwork(), shardkit: { agonesSdk: {} } };
    const container = { command: ['sh', '-c', PING] };
    await scope.apply(gameServerSetManifest('arena', { real: true, replicas: size, container, spec }));
    await eventually(
      async () => {
        const states = (await scope.list(GameServers)).map(({ status }) => status?.currentState);
        return states.filter((state) => state === 'NotReady').length === size;
      },
      { timeoutMs: 180_000 },
    );

    // A set that is not Ready records its pods' creation up to 30 s later.
    await eventually(async () => (await scope.list(Events)).some(({ reason }) => reason === 'SuccessfulCreate'));
    await untilQuiet();
    const mark = auditMark();
    await sleep(45_000);
    report({
      name: 'proportional memory of an idle sidecar',
      value: median(sidecars().map(({ pssMiB }) => pssMiB)),
      unit: 'MiB',
      atMost: 20,
    });
    report({ name: 'writes while idle, pings included', value: scope.writes(mark).length, atMost: 0 });
    const own = auditLog({ mentioning: `system:serviceaccount:${scope.namespace}:` });
    const requests = own.filter(({ user }) => user.username.startsWith(`system:serviceaccount:${scope.namespace}:`));
    report({ name: "the sidecars' requests to the API server", value: requests.length, atMost: 0 });

    const ca = (await scope.get(ConfigMaps, 'shardkit-allocator')).data['ca.crt'];
    const { clusterIP } = (await api.get(Services, { namespace: 'kruise-game-system', name: 'kruise-game-allocator' }))
      .spec;
    const client = new AllocatorClient({
      namespace: scope.namespace,
      token: await matchmakerOf(scope),
      ca,
      url: `https://${clusterIP}:8443`,
    });
    const direct = new Map<string, number>();
    await scope.watch(GameServers, ({ metadata, spec }) => {
      if (spec.opsState === 'Allocated' && !direct.has(metadata.name)) direct.set(metadata.name, nowMs());
    });
    // The baseline patches a copy of a server, which no manager acts on.
    const [{ metadata, spec: copied, status }] = await scope.list(GameServers);
    const copy = { namespace: BASELINE_NAMESPACE, name: 'copy' };
    await api.create(GameServers, { metadata: { ...copy, annotations: metadata.annotations }, spec: copied });
    await api.patch(GameServers, copy, { status }, { subresource: 'status' });

    const times: Record<'patch' | 'ready' | 'direct' | 'game', number[]> = {
      patch: [],
      ready: [],
      direct: [],
      game: [],
    };
    for (const { pid, name } of sidecars()) {
      const game = spawnChild(['nsenter', '-t', pid, '-n', process.execPath, '-e', GAME]);
      const seen = new Map<string, number>();
      createInterface({ input: game.stdout! }).on('line', (line) => {
        const [what = '', atMs] = line.split(' ');
        if (!seen.has(what)) seen.set(what, Number(atMs));
      });
      await eventually(() => seen.has('Scheduled'));
      for (let round = 0; round < 3; round++) {
        [seen, direct].forEach((map) => map.clear());
        await untilQuiet(500);
        const patchedMs = nowMs();
        await api.patch(GameServers, copy, { spec: { updatePriority: times.patch.length + 1 } });
        times.patch.push(nowMs() - patchedMs);

        await sleep(200);
        game.stdin!.write('/ready\n');
        // The game hears of Ready after the write that puts it on offer.
        await eventually(() => seen.has('Ready'));
        times.ready.push(seen.get('Ready')! - seen.get('called')!);

        await untilQuiet(500);
        const askedMs = nowMs();
        await client.allocate({ set: 'arena' });
        await eventually(() => seen.has('Allocated') && direct.has(name));
        times.direct.push(direct.get(name)! - askedMs);
        times.game.push(seen.get('Allocated')! - askedMs);
      }
      game.kill();
    }
    client.close();
    report({ name: 'a bare patch', value: median(times.patch), unit: 'ms' });
    report({
      name: 'Ready() to on offer / a bare patch',
      value: median(times.ready) / median(times.patch),
      unit: '×',
      atMost: 3,
    });
    report({ name: 'an allocation to a direct watch', value: median(times.direct), unit: 'ms' });
    report({
      name: "to the game's watch / to a direct watch",
      value: median(times.game) / median(times.direct),
      unit: '×',
      atMost: 3,
    });
  },
};
