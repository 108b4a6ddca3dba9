import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { eventually, gameServerSetManifest, hostPortNetwork, images, useScope } from '../../support';
import { clientOf, matchmakerOf } from '../../support/allocation';
import { gameSets } from '../../support/game-sets';
import { shardkit } from '../../support/shardkit';

const scope = useScope();
const sets = gameSets(scope);
let client: Awaited<ReturnType<typeof clientOf>>;

const options = (replicas: number | undefined, more: object = {}) => ({
  replicas,
  spec: { network: hostPortNetwork(), shardkit: { counters: { players: { capacity: 4 } }, ...more } },
});
async function make(set: string, ...settings: Parameters<typeof options>) {
  await sets.make(set, options(...settings));
  await eventually(() => scope.kubectl(['wait', '--for=condition=NetworkReady', `gss/${set}`]));
  client ??= await clientOf(scope, await matchmakerOf(scope));
}
const seat = async (set: string, seats: number, more = {}) => (await client.allocate({ set, seats, ...more })).name;
const exhausted = (call: Promise<unknown>) => expect(call).rejects.toMatchObject({ reason: 'Exhausted' });
const specOf = async (name: string) => (await scope.get(GameServers, name)).spec;
const report = (name: string, count: number) =>
  sets.tell(name, { shardkit: { counters: { players: { count, capacity: 4 } } } });

test('parties join the fullest server that has room, and the last to leave makes it idle', async () => {
  await make('fill', 2);
  const [three, two] = [
    await client.allocate({ set: 'fill', seats: 3 }),
    await client.allocate({ set: 'fill', seats: 2 }),
  ];
  expect(two.name).not.toBe(three.name);
  const { stdout } = await shardkit(['allocate', 'fill', '--seats', '1', '-n', scope.namespace]);
  expect(stdout.split(' ')[0]).toBe(three.name);
  await exhausted(seat('fill', 3));
  await expect(client.end(three)).rejects.toMatchObject({ reason: 'Invalid' });
  await client.release(three);
  expect(await seat('fill', 3)).toBe(three.name);
  await client.release(two);
  expect((await specOf(two.name)).opsState).toBe('None');
});

test('32 callers at once take every seat, and no more', async () => {
  await make('rush', 8);
  const names = await Promise.all(Array.from({ length: 32 }, () => seat('rush', 1)));
  expect([...new Set(names)].map((name) => names.filter((one) => one === name).length)).toEqual(Array(8).fill(4));
  await exhausted(seat('rush', 1));
});

test('a repeated key takes its seats once, also after a failover', async () => {
  await make('twice', 1);
  await seat('twice', 1);
  const request = { set: 'twice', seats: 2, key: 'party' };
  const { id } = await client.allocate(request);
  await scope.crashAndRestart('game');
  expect((await client.allocate(request)).id).toBe(id);
  await seat('twice', 1);
  await exhausted(seat('twice', 1));
});

test('seats that nobody takes expire, and those of players who have arrived count once', async () => {
  await make('expiry', 1);
  await client.confirm(await client.allocate({ set: 'expiry', seats: 2, joinTimeoutSeconds: 30 }));
  await seat('expiry', 2, { joinTimeoutSeconds: 1 });
  await report('expiry-0', 2);
  await seat('expiry', 2, { waitSeconds: 30 });
  await exhausted(seat('expiry', 1));
});

test('a server that was allocated whole is joined only by a backfill', async () => {
  await make('whole', 1);
  await client.allocate({ set: 'whole' });
  await exhausted(seat('whole', 1));
  await client.release(await client.allocate({ set: 'whole', seats: 1, backfill: true }));
  expect((await specOf('whole-0')).opsState).toBe('Allocated');
});

test('counters and lists select a server, change only where they fit, and are taken back on release', async () => {
  await make('rooms', 2, { counters: { rooms: { capacity: 2 } }, lists: { guilds: { capacity: 5 } } });
  const open = (guild: string, add = 1) =>
    client.allocate({ set: 'rooms', counters: { rooms: { add } }, lists: { guilds: { add: [guild] } } });
  const [red, blue, green] = [await open('red'), await open('blue', 2), await open('green')];
  expect([blue.name === red.name, green.name]).toEqual([false, red.name]);
  expect(green).toMatchObject({ counters: { rooms: { count: 2 } }, lists: { guilds: { values: ['red', 'green'] } } });
  await exhausted(open('grey'));
  expect((await client.allocate({ set: 'rooms', lists: { guilds: { contains: 'blue' } } })).name).toBe(blue.name);
  await client.release(red);
  expect((await specOf(red.name)).shardkit).toMatchObject({
    counters: { rooms: { count: 1 } },
    lists: { guilds: { values: ['green'] } },
  });
  await expect(seat('rooms', 1)).rejects.toThrow('give the set a counter named players');
  await expect(client.allocate({ set: 'rooms', counters: { room: {} } })).rejects.toThrow('declares none named "room"');
});

test('a lobby that a rollout waits for takes no further party', async () => {
  await make('drain', 2);
  const name = await seat('drain', 1);
  await scope.apply(gameServerSetManifest('drain', { ...options(2), image: images.busybox2 }));
  await eventually(async () => (await scope.get(GameServers, name)).status.shardkit.drain !== undefined);
  expect(await seat('drain', 1, { waitSeconds: 60 })).not.toBe(name);
});

test('the autoscaler keeps a buffer of free seats, and counts those of open lobbies', async () => {
  await make('buffer', undefined, { autoscaling: { freeSeats: 5, max: 10, settleSeconds: 0 } });
  const runs = (replicas: number) =>
    eventually(async () => expect((await scope.get(GameServerSets, 'buffer')).spec.replicas).toBe(replicas));
  await runs(2);
  await seat('buffer', 3);
  const last = await client.allocate({ set: 'buffer', seats: 1 });
  await runs(3);
  await client.release(last);
  await runs(2);
});
