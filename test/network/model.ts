// An in-memory cluster for the pure planning functions. It stores their writes, and runs no controllers.
import { Annotation, Label } from '../../lib/api/game-server/keys';
import type { Resource } from '../../lib/api/kubernetes/object';
import { Services } from '../../lib/api/kubernetes/resources';
import { type AssignedPort, portKey, sameAssignedPort } from '../../lib/network/allocator';
import { type NetworkOptions, PROVIDER_NAMES, providerConfig } from '../../lib/network/config';
import type { ObjectWrite } from '../../lib/network/objects';
import { portsInUse } from '../../lib/network/port-claims';
import { NetworkReader } from '../../lib/network/server';
import { planServer, type ServerNetworkPlan } from '../../lib/network/server-plan';
import { viewFrom } from '../../lib/network/view';
import { type Conf, networkBlock } from '../support/network-block';

export type Claims = Map<string, AssignedPort & { server: string }>;

function mergePatch(target: any, patch: any): any {
  if (typeof patch !== 'object' || patch === null || Array.isArray(patch)) return patch;
  const merged = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else merged[key] = mergePatch(merged[key], value);
  }
  return merged;
}

export class Model {
  readonly pods = new Map<string, any>();
  /** By `Kind/name`. */
  readonly objects = new Map<string, any>();
  readonly claims: Claims = new Map();
  readonly missingKinds: string[] = [];
  node: any = { metadata: { name: 'node' }, status: { addresses: [{ type: 'ExternalIP', address: '203.0.113.20' }] } };
  set: any = { metadata: { name: 'arena', namespace: 'games', uid: 'set' }, spec: {} };
  private readonly reader = new NetworkReader(PROVIDER_NAMES);
  private readonly config;
  private uids = 0;

  constructor(options?: NetworkOptions) {
    this.config = providerConfig(options);
  }

  addPod(id: number, type: string, conf: Conf, extra: object = {}) {
    const name = `arena-${id}`;
    const pod = {
      metadata: { name, namespace: 'games', uid: `pod-${this.uids++}`, labels: { [Label.ownerSet]: 'arena' } },
      spec: { nodeName: 'node', containers: [{ name: 'game', image: 'game:1' }] },
      status: { podIP: '10.4.1.9', conditions: [{ type: 'Ready', status: 'True' }] },
    };
    this.pods.set(name, mergePatch(pod, extra));
    this.configure(name, type, conf);
    return name;
  }

  configure(name: string, type: string, conf: Conf) {
    const text = JSON.stringify(networkBlock(type, conf).networkConf);
    this.editPod(name, {
      metadata: { annotations: { [Annotation.networkType]: type, [Annotation.networkConf]: text } },
    });
  }

  editPod(name: string, patch: object) {
    if (this.pods.has(name)) this.pods.set(name, mergePatch(this.pods.get(name), patch));
  }

  edit(key: string, patch: object) {
    this.objects.set(key, mergePatch(this.objects.get(key), patch));
  }

  services() {
    return [...this.objects.values()].filter(({ kind }) => kind === Services.kind);
  }

  /** `seen` is the cache of port claims, which may be stale. */
  plan(server: string, seen: Claims = this.claims): ServerNetworkPlan {
    const serverOf = (object: any) => object.metadata.labels?.['shardkit.dev/server'];
    const users = (balancer: string, port: number) =>
      [...this.objects.values()].filter((object) => portsInUse(object).includes(portKey({ balancer, port })));
    const holder = (balancer: string, port: number) => seen.get(portKey({ balancer, port }))?.server;
    return planServer({
      pod: this.pods.get(server),
      set: this.set,
      node: this.node,
      config: this.config,
      reader: this.reader,
      find: ({ kind }, name) => this.objects.get(`${kind}/${name}`),
      serves: ({ kind }) => !this.missingKinds.includes(kind),
      owned: [...this.objects.values()]
        .filter((object) => serverOf(object) === server)
        .map((object) => ({ resource: { kind: object.kind } as Resource, object })),
      claimed: [...this.claims.values()]
        .filter((claim) => claim.server === server)
        .map(({ server: _, ...assigned }) => assigned),
      occupancy: {
        isTaken: (balancer, port) => holder(balancer, port) !== undefined || users(balancer, port).length > 0,
        isClaimedByOther: (balancer, port) => (holder(balancer, port) ?? server) !== server,
        isUsedByOther: (balancer, port) => users(balancer, port).some((object) => serverOf(object) !== server),
        wasJustFreed: () => false,
      },
    });
  }

  /** Carries out one plan, and simulates a crash after `limit` writes. Returns the number of writes attempted. */
  step(server: string, limit = Infinity, seen: Claims = this.claims) {
    const { claim, writes, release } = this.plan(server, seen);
    const steps = [
      ...claim.map(
        (assigned) => () =>
          !this.claims.has(portKey(assigned)) && this.claims.set(portKey(assigned), { ...assigned, server }),
      ),
      ...writes.map((write) => () => this.perform(write)),
      ...release.map(
        (assigned) => () =>
          sameAssignedPort(this.claims.get(portKey(assigned))!, assigned) && this.claims.delete(portKey(assigned)),
      ),
    ].slice(0, limit);
    steps.every((write) => write());
    return steps.length;
  }

  /** Runs steps until the plan is empty, patches the pod's metadata, and returns the network view. */
  settle(server: string) {
    for (let passes = 0; this.step(server) > 0; passes++) if (passes > 10) throw new Error(`${server} never settles`);
    const view = viewFrom(this.pods.get(server), this.plan(server));
    this.editPod(
      server,
      JSON.parse(JSON.stringify({ metadata: { labels: view.labels, annotations: view.annotations } })),
    );
    return view;
  }

  status(server: string) {
    return JSON.parse(this.settle(server).annotations?.[Annotation.networkStatus] ?? 'null');
  }

  private perform(write: ObjectWrite) {
    const key = `${write.resource.kind}/${write.object.metadata!.name}`;
    if (write.verb === 'delete') return this.objects.delete(key);
    const change = JSON.parse(JSON.stringify(write.verb === 'create' ? write.object : write.patch));
    return this.objects.set(key, mergePatch(this.objects.get(key), change));
  }
}
