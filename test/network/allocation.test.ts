import fc from 'fast-check';
import { Label } from '../../lib/api/game-server/keys';
import { isDnsSubdomain } from '../../lib/api/kubernetes/names';
import { allocate, type PortOccupancy, type PortRequest } from '../../lib/network/allocator';
import { portClaimFor } from '../../lib/network/port-claims';
import { type Claims, Model } from './model';

const ID_KEY = 'service.beta.kubernetes.io/alibaba-cloud-loadbalancer-id';

describe('allocate', () => {
  const among =
    (keys: string[] = []) =>
    (balancer: string, port: number) =>
      keys.includes(`${balancer}:${port}`);
  const at = (balancer: string, port: number, slot = 'x') => ({ balancer, port, slot });

  test.each<any>([
    { rule: 'takes the lowest port of the first load balancer', taken: ['a:1'], pool: 0, ports: [2] },
    {
      rule: 'keeps all ports of a server on one load balancer',
      slots: ['x', 'y'],
      taken: ['a:1', 'a:2'],
      pool: 1,
      ports: [1, 2],
    },
    {
      rule: 'picks the load balancer with the most free ports when spreading',
      spread: true,
      taken: ['a:1'],
      pool: 1,
      ports: [1],
    },
    {
      rule: 'needs a port free on every member of a group',
      pools: [['a', 'b']],
      taken: ['a:1', 'b:2'],
      pool: 0,
      ports: [3],
    },
    { rule: 'skips a port that was just freed', freed: ['a:1'], pool: 0, ports: [2] },
    {
      rule: 'takes a just-freed port when no other is left',
      taken: ['a:2', 'a:3'],
      freed: ['a:1'],
      pool: 0,
      ports: [1],
    },
    { rule: 'keeps a live port outside a narrowed range', listening: [at('b', 9)], pool: 1, ports: [9] },
    {
      rule: 'keeps a live port that a foreign Service starts to use',
      listening: [at('a', 2)],
      used: ['a:2'],
      pool: 0,
      ports: [2],
    },
    { rule: 'resumes from an existing port claim', claimed: [at('b', 3)], taken: ['b:3'], pool: 1, ports: [3] },
    {
      rule: 'drops an unused port claim whose port a foreign Service starts to use',
      claimed: [at('a', 1)],
      taken: ['a:1'],
      used: ['a:1'],
      pool: 0,
      ports: [2],
    },
    { rule: 'leaves a load balancer that is no longer listed', listening: [at('z', 2)], pool: 0, ports: [1] },
    {
      rule: 'does not move a live server to add a port',
      slots: ['x', 'y'],
      listening: [at('a', 1)],
      taken: ['a:1', 'a:2', 'a:3'],
    },
  ])(
    '$rule',
    ({ pools = [['a'], ['b']], slots = ['x'], spread, listening = [], claimed = [], pool, ports, ...others }) => {
      const portRequest: PortRequest = { pools, slots, spread, candidates: () => [1, 2, 3], remedy: '' };
      const occupancy: PortOccupancy = {
        isTaken: among(others.taken),
        isClaimedByOther: among(),
        isUsedByOther: among(others.used),
        wasJustFreed: among(others.freed),
      };
      const allocation = allocate(portRequest, { listening, claimed }, occupancy);
      expect({ pool: allocation?.pool, ports: allocation?.ports }).toEqual({ pool, ports });
    },
  );
});

test('a port claim has a valid name that depends only on its load balancer and port', () => {
  const name = (server: string, balancer: string, port = 1) =>
    portClaimFor({ name: server }, { balancer, port, slot: server }).metadata!.name!;
  const names = ['fd00::1', 'fd00::1/', 'A', 'a', '::', `arn:${'x'.repeat(300)}`].map((balancer) =>
    name('one', balancer),
  );
  expect(names.filter(isDnsSubdomain)).toEqual(names);
  expect(new Set([...names, name('one', 'a', 2)]).size).toBe(7);
  expect(name('one', 'a')).toBe(name('two', 'a'));
});

describe('under any order of crashes, stale caches, edits and deletions', () => {
  const SERVERS = ['arena-0', 'arena-1', 'arena-2', 'arena-3'];
  const RANGE = [1, 2, 3];
  const id = fc.nat(SERVERS.length - 1);
  const PortProtocols = fc.constantFrom('1/UDP', '1/UDP,2', '2');
  const Fixed = fc.constantFrom('true', 'false');
  // Two types that compete for the same load balancers.
  const network = fc.oneof(
    fc.record({
      type: fc.constant('AlibabaCloud-NLB'),
      conf: fc.record({ PortProtocols, Fixed, NlbIds: fc.constantFrom('a', 'a,b', 'b') }),
    }),
    fc.record({
      type: fc.constant('AlibabaCloud-Multi-NLBs'),
      conf: fc.record({ PortProtocols, Fixed, NlbIdNames: fc.constantFrom('a/x,b/y', 'b/x,c/y', 'b/x,a/y') }),
    }),
  );
  const action = fc.oneof(
    {
      weight: 8,
      arbitrary: fc.record({
        do: fc.constant('reconcile'),
        id,
        dieAfter: fc.integer({ min: 1, max: 5 }),
        stale: fc.boolean(),
      }),
    },
    { weight: 3, arbitrary: fc.record({ do: fc.constant('configure'), id, network }) },
    {
      weight: 3,
      arbitrary: fc.record({
        do: fc.constantFrom('deletePod', 'collect', 'deleteService', 'disable', 'refreshCache'),
        id,
      }),
    },
  );

  /** Reads the ports from the Services' specs, as a cloud would, and not from our annotations. */
  const listeners = (model: Model) =>
    model.services().flatMap(({ metadata, spec }) =>
      spec.ports.map(({ port }: any) => ({
        key: `${metadata.annotations[ID_KEY]}:${port}`,
        server: metadata.labels['shardkit.dev/server'],
      })),
    );

  function collect(model: Model, server: string) {
    for (const { metadata } of model.services()) {
      const [owner] = metadata.ownerReferences;
      if (owner.name === server && owner.uid !== model.pods.get(server)?.metadata.uid)
        model.objects.delete(`Service/${metadata.name}`);
    }
  }

  test('a port is never given twice, never freed while in use, and never leaked', () => {
    let [busy, waitingForPort] = [0, 0];
    const property = fc.property(fc.array(action, { minLength: 30, maxLength: 80 }), (actions: any[]) => {
      const model = new Model({ portRanges: { alibabaNlb: { min: 1, max: RANGE.length } } });
      let cache: Claims = new Map();
      for (const { id, ...step } of actions) {
        const server = SERVERS[id]!;
        if (step.do === 'reconcile') model.step(server, step.dieAfter, step.stale ? cache : model.claims);
        if (step.do === 'configure' && model.pods.has(server))
          model.configure(server, step.network.type, step.network.conf);
        else if (step.do === 'configure') model.addPod(id, step.network.type, step.network.conf);
        if (step.do === 'deletePod') model.pods.delete(server);
        if (step.do === 'collect') collect(model, server);
        if (step.do === 'deleteService') model.objects.delete(`Service/${server}`);
        if (step.do === 'disable') model.editPod(server, { metadata: { labels: { [Label.networkDisabled]: 'true' } } });
        if (step.do === 'refreshCache') cache = new Map(model.claims);

        const all = listeners(model);
        if (new Set(all.map(({ key }) => key)).size < all.length) throw new Error('A port is given twice');
        if (all.some(({ key, server }) => model.claims.get(key)?.server !== server))
          throw new Error('A port in use is not claimed');
      }

      for (const server of SERVERS) collect(model, server);
      for (let rounds = 0; SERVERS.map((server) => model.step(server)).some(Boolean); rounds++)
        expect(rounds).toBeLessThan(20);
      expect([...model.claims.keys()].sort()).toEqual(
        listeners(model)
          .map(({ key }) => key)
          .sort(),
      );
      busy += model.claims.size;
      waitingForPort += SERVERS.filter(
        (server) => (model.plan(server).result as any)?.reason === 'PortsExhausted',
      ).length;
    });
    fc.assert(property, { seed: 6, numRuns: 150, endOnFailure: true });
    // Checks that the runs allocated ports and exhausted the range, so that the property was really tested.
    expect(busy).toBeGreaterThan(300);
    expect(waitingForPort).toBeGreaterThan(15);
  });
});
