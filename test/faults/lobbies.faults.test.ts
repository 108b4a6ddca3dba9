// The method is in docs/faults.md.
import { randomUUID } from 'node:crypto';
import { AllocatorClient } from '../../lib/api/allocation/client';
import { GameServers } from '../../lib/api/game-server';
import { eventually, gameServerSetManifest, useScope } from '../support';
import { endpointOf, matchmakerOf } from '../support/allocation';
import { gameSets } from '../support/game-sets';
import { createEnvironment } from './environment';
import { FAULTS } from './faults';
import { SHORT_LEASE } from './managers';
import { SeededRandom } from './seeded-random';

const { SEED = '1', WITHOUT } = process.env;
const [SERVERS, CAPACITY] = [8, 4];
const ROUNDS = [
  'kill a leader',
  'freeze a leader past its lease',
  'stall watches',
  'answer 500',
  'lose replies to writes',
] as const;

const scope = useScope({ managers: [], args: { game: SHORT_LEASE, workload: SHORT_LEASE } });
const environment = createEnvironment(scope);
const { journal, observer, managers } = environment;

// A run without a guard is about the other file.
(WITHOUT ? test.skip : test)(
  `32 callers fill every seat and no more through ${ROUNDS.length} faults, with seed ${SEED}`,
  async () => {
    const random = new SeededRandom(SEED);
    const clients: AllocatorClient[] = [];
    try {
      await observer.start();
      const shardkit = { counters: { players: { capacity: CAPACITY } } };
      await scope.apply(gameServerSetManifest('hall', { replicas: SERVERS, spec: { shardkit } }));
      const [token] = await Promise.all([matchmakerOf(scope), ...managers.map((pair) => pair.start())]);
      const game = managers[0]!;
      for (const replica of game.replicas)
        clients.push(
          new AllocatorClient({
            namespace: scope.namespace,
            token,
            retryForMs: 0,
            ...(await endpointOf(scope, replica)),
          }),
        );

      /** Repeats a call until it has a definite answer. "No server" is one. */
      const answered = <T>(call: (client: AllocatorClient) => Promise<T>) =>
        eventually(
          () =>
            call(random.pick(clients)!).catch((error) =>
              error.reason === 'Exhausted' ? undefined : Promise.reject(error),
            ),
          { timeoutMs: 120_000 },
        );
      const takeSeat = () => {
        const key = randomUUID();
        return answered((client) => client.allocate({ set: 'hall', seats: 1, key }));
      };

      for (const fault of ROUNDS) {
        await gameSets(scope).settled('hall');
        await eventually(async () => (await scope.list(GameServers)).every(({ spec }) => spec.opsState === 'None'));
        // A leader is struck at its next renewal, so the rush goes on, round after round, until the fault is over.
        let isOver = false;
        const struck = FAULTS[fault].inject(environment, game, random).finally(() => (isOver = true));
        do {
          const parties = await Promise.all(Array.from({ length: SERVERS * CAPACITY }, takeSeat));
          const names = parties.map((party) => party?.name ?? 'no server');
          const counts = Object.fromEntries(names.map((name) => [name, names.filter((one) => one === name).length]));
          expect({ fault, counts: Object.values(counts), extra: await takeSeat() }).toEqual({
            fault,
            counts: Array(SERVERS).fill(CAPACITY),
          });
          await Promise.all(parties.map((party) => answered((client) => client.release(party!))));
        } while (!isOver);
        await struck;
      }
    } finally {
      clients.forEach((client) => client.close());
      observer.stop();
      await Promise.all(managers.map((pair) => pair.stop()));
    }
    expect(journal.violations).toEqual([]);
  },
  600_000,
);
