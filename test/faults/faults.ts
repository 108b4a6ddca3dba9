import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Nodes, Pods } from '../../lib/api/kubernetes/resources';
import { api, cluster, eventually, restartContainerd, simulate } from '../support';
import { pathOf, tolerate } from '../support/api';
import type { Interception } from '../support/api-proxy';
import { simulatedNode } from '../support/stand-ins/simulation';
import type { FaultEnvironment } from './environment';
import type { ManagerPair } from './managers';
import type { SeededRandom } from './seeded-random';

interface Fault {
  /** How often this fault occurs in a round. */
  readonly perRound: number;
  /** Faults that return the same string run one at a time. All others may overlap. */
  readonly excludes?: (target: ManagerPair) => string;
  /** Resolves when the fault has taken effect and is over. */
  inject(environment: FaultEnvironment, target: ManagerPair, random: SeededRandom): Promise<unknown>;
}

const pidOf = (name: string) => Number(readFileSync(join(cluster.dir, `${name}.pid`), 'utf8'));
const isLease = (url = '') => url.includes('/leases');
const isWatch = (url = '') => url.includes('watch=true');

function refuse(response: ServerResponse, code: number, reason: string) {
  const status = { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, reason, message: 'an injected fault' };
  const headers = { 'content-type': 'application/json', ...(code === 429 && { 'retry-after': '1' }) };
  return !!response.writeHead(code, headers).end(JSON.stringify(status));
}

/** Applies a rule to requests for this long, and in any case until it has matched one. */
async function during<A extends unknown[]>(
  forMs: number,
  rules: Set<(...args: A) => any>,
  rule: (...args: A) => boolean,
) {
  let struck = false;
  const noting = (...args: A) => {
    const matches = rule(...args);
    struck ||= matches;
    return matches;
  };
  rules.add(noting);
  try {
    await sleep(forMs);
    await eventually(() => struck);
  } finally {
    rules.delete(noting);
  }
}

const answer = (code: number, reason: string): Fault => ({
  perRound: 2,
  inject: (_, { interceptions }, random) =>
    during(
      random.between(1000, 3000),
      interceptions,
      (_, response) => random.chance(40) && refuse(response, code, reason),
    ),
});

const ofLeader = (inject: (target: ManagerPair, replaced: () => Promise<unknown>, pid: number) => Promise<void>) => ({
  perRound: 2,
  excludes: ({ name }: ManagerPair) => name,
  async inject(_: FaultEnvironment, target: ManagerPair) {
    const { pid } = await target.leader();
    const holder = target.holder();
    await inject(target, () => eventually(() => target.holder() !== holder), pid!);
  },
});

export const FAULTS = {
  'kill a leader': ofLeader(async ({ replicas }, replaced, leader) => {
    await replicas.find(({ pid }) => pid === leader)!.stop('SIGKILL');
    await replaced();
  }),

  'freeze a leader past its lease': ofLeader(async ({ replicas }, replaced, leader) => {
    const frozen = () => replicas.some(({ pid }) => pid === leader);
    process.kill(leader, 'SIGSTOP');
    await replaced().finally(() => frozen() && process.kill(leader, 'SIGCONT'));
    await eventually(() => !frozen());
  }),

  'restart the API server': {
    perRound: 1,
    async inject({ managers }) {
      // Drop connections until it is ready, as a load balancer would. Before it has read its roles, it denies
      // everything.
      const unreachable: Interception = (_, response) => !!response.destroy();
      const before = pidOf('apiserver');
      process.kill(before, 'SIGKILL');
      for (const { interceptions } of managers) interceptions.add(unreachable);
      await eventually(async () => pidOf('apiserver') !== before && (await api.request('GET', '/readyz')));
      for (const { interceptions } of managers) interceptions.delete(unreachable);
      // With leader election, an outage would end these too. Left running, they would back off for a minute or more.
      for (const name of ['controller-manager', 'scheduler']) process.kill(pidOf(name), 'SIGKILL');
    },
  },

  'compact etcd': {
    perRound: 1,
    async inject({ observer }, { proxy, interceptions }) {
      await observer.compact();
      // The API server's watch cache hides a compaction, so the proxy sends the 410 that watches would get without it.
      const expired = during(
        1500,
        interceptions,
        ({ url }, response) => isWatch(url) && refuse(response, 410, 'Expired'),
      );
      proxy.cutWatches();
      await expired;
    },
  },

  'cut watches': {
    perRound: 2,
    async inject(_, { proxy }) {
      await eventually(() => proxy.watchCount() > 0);
      proxy.cutWatches();
    },
  },

  // Only some kinds, so that a manager's caches disagree with each other.
  'stall watches': {
    perRound: 4,
    async inject(_, { proxy }, random) {
      const kinds = ['pods', 'gameservers', 'statefulsets', 'gameserversets', 'services', 'portclaims'];
      const more = ['persistentvolumeclaims', 'gameserverrestores', 'jobs'].filter(() => random.chance(40));
      const stalled = [...random.shuffled(kinds).slice(0, 3), ...more];
      await eventually(() => proxy.watchCount() > 0);
      const resume = proxy.muteWatches((url) => stalled.some((kind) => url.includes(`/${kind}?`)));
      await sleep(random.between(2000, 5000));
      resume();
    },
  },

  'answer 429': answer(429, 'TooManyRequests'),
  'answer 500': answer(500, 'InternalError'),

  'lose replies to writes': {
    perRound: 2,
    inject: (_, { replyLosses }, random) =>
      during(
        random.between(1500, 4000),
        replyLosses,
        ({ method, url }, { statusCode }) =>
          method !== 'GET' && statusCode! < 300 && random.chance(isLease(url) ? 15 : 50),
      ),
  },

  // The manager can then neither see its write in a watch nor read it back.
  'lose a reply and then the network': {
    perRound: 2,
    async inject(_, { proxy, replyLosses, interceptions }) {
      const resume = proxy.muteWatches((url) => url.includes('/gameservers?'));
      await during(3000, replyLosses, ({ method, url = '' }, { statusCode }) => {
        if (method === 'GET' || statusCode! >= 300 || isLease(url) || /\/(status|events)/.test(url)) return false;
        const unreachable: Interception = (request, response) => !isLease(request.url) && !!response.destroy();
        interceptions.add(unreachable);
        setTimeout(() => interceptions.delete(unreachable), 100);
        return true;
      }).finally(resume);
    },
  },

  'restart containerd': {
    perRound: 1,
    excludes: () => 'containerd',
    inject: (_stage, _target, random) => restartContainerd(() => sleep(random.between(0, 1500))),
  },

  'stop the daemon': {
    perRound: 1,
    excludes: () => 'daemon',
    async inject({ daemon }, _, random) {
      daemon.isDown = true;
      await sleep(random.between(6000, 10_000));
      daemon.isDown = false;
    },
  },

  'remove a node': {
    perRound: 1,
    excludes: () => 'nodes',
    async inject({ scope, nodes, occupancy }, _, random) {
      const [name] = nodes.splice(random.between(0, nodes.length - 1), 1) as [string];
      occupancy.lostNodes.add(name);
      await eventually(() => api.delete(Nodes, { name }));
      const fresh = `${scope.pool}-new-${occupancy.lostNodes.size}`;
      await eventually(() => api.create(Nodes, simulatedNode(fresh, { pool: scope.pool })).catch(tolerate(409)));
      nodes.push(fresh);
    },
  },
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS;

const ROUND = Object.entries(FAULTS).flatMap(([name, { perRound }]) =>
  Array.from({ length: perRound }, (_, index) => ({ name: name as FaultName, index })),
);
export const FAULTS_PER_ROUND = ROUND.length;

/** Shuffles each round, and spreads the faults evenly over both managers. */
function* schedule(random: SeededRandom) {
  for (let round = 0; ; round++) {
    for (const { name, index } of random.shuffled(ROUND)) {
      // Only every second round, or Kubernetes' own controllers would spend the run backing off.
      if (name !== 'restart the API server' || round % 2 === 0) yield { name, manager: (index + round) % 2 };
    }
  }
}

export async function injectFaults(
  environment: FaultEnvironment,
  count: number,
  random: SeededRandom,
  enough: () => boolean,
) {
  const { journal, managers } = environment;
  const busy = new Map<string, Promise<unknown>>();
  let number = 0;
  for (const { name, manager } of schedule(random)) {
    if (++number > count || enough()) break;
    const [fault, target, own] = [FAULTS[name] as Fault, managers[manager]!, random.for(number)];
    const [label, lane] = [`fault ${number}: ${name} (${target.name})`, fault.excludes?.(target) ?? String(number)];
    const inject = async () => {
      journal.note(label);
      await fault.inject(environment, target, own);
      journal.count(name);
      journal.note(`${label} is over`);
    };
    const over = (busy.get(lane) ?? Promise.resolve())
      .then(inject)
      .catch((error) => journal.violation('suite failed', 'fault', `${label}: ${error}`));
    busy.set(lane, over);
    // Other faults would be wasted on managers that can reach nothing.
    if (name === 'restart the API server') await over.then(() => Promise.all(managers.map((pair) => pair.leader())));
    await sleep(random.between(500, 2200));
  }
  await Promise.all(busy.values());
}

/**
 * Force-deletes simulated pods that are slow to stop, and those of a lost node, which Kubernetes keeps for a minute.
 */
export async function collectPods({ observer, occupancy }: FaultEnvironment) {
  const isDue = (pod: any) =>
    occupancy.lostNodes.has(pod.spec.nodeName) ||
    (pod.metadata.annotations?.[simulate.terminating] && Date.parse(pod.metadata.deletionTimestamp) < Date.now());
  for (const { metadata } of observer.all('Pod').filter(isDue)) {
    const body = { gracePeriodSeconds: 0, preconditions: { uid: metadata.uid } };
    await api.request('DELETE', pathOf(Pods, metadata), { body }).catch(() => {});
  }
}
