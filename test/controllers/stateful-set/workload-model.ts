import { Label } from '../../../lib/api/game-server/keys';
import { findCondition, timestamp } from '../../../lib/api/kubernetes/conditions';
import { decide } from '../../../lib/controllers/stateful-set/policy/decide';
import { filesRecord } from '../../../lib/controllers/stateful-set/policy/files';
import { nextWrite } from '../../../lib/controllers/stateful-set/policy/lifecycle';
import { newPod } from '../../../lib/controllers/stateful-set/policy/new-pod';
import { PodIndex } from '../../../lib/controllers/stateful-set/policy/pod-index';
import type { PodWrite } from '../../../lib/controllers/stateful-set/policy/pod-write';
import {
  findRevision,
  newRevision,
  RevisionHistory,
  templateIn,
} from '../../../lib/controllers/stateful-set/policy/revisions';
import { settingsOf } from '../../../lib/controllers/stateful-set/policy/settings';
import { statusOf } from '../../../lib/controllers/stateful-set/policy/status';
import { nextPodStatus } from '../../support/stand-ins/pod-status';

export interface Manifest {
  readonly replicas?: number;
  readonly image?: string;
  readonly container?: object;
  readonly volumes?: object[];
  readonly labels?: Record<string, string>;
  /** Merged into the previous value, as `spec` is. */
  readonly rollingUpdate?: object;
  readonly spec?: object;
}

/** A strategic merge, for lists whose items have a name or a type. */
function merged(base: any, patch: any): any {
  if (typeof patch !== 'object') return patch;
  if (Array.isArray(patch)) {
    const id = (item: any) => item.name ?? item.type ?? item;
    const items = new Map<string, any>((base ?? []).map((item: any) => [id(item), item]));
    for (const item of patch) items.set(id(item), merged(items.get(id(item)), item));
    return [...items.values()];
  }
  const result = { ...base };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) result[key] = merged(result[key], value);
  }
  return result;
}

/** The set `arena` and its pods in memory, so that a test can step the workload's decisions and the nodes in any order. */
export class WorkloadModel {
  readonly pods = new Map<number, any>();
  /** Every write so far, such as `create 0`, `gates 0` or `delete 3`. */
  readonly writes: string[] = [];
  nowMs = Date.UTC(2030, 0, 1);
  set: any;
  private manifest: Manifest = {};
  readonly revisions: any[] = [];
  private update = '';

  constructor(manifest: Manifest = {}) {
    this.edit(manifest);
  }

  /** A set whose pods are all available. */
  static running(manifest: Manifest = {}) {
    const model = new WorkloadModel(manifest).settle();
    model.writes.length = 0;
    return model;
  }

  edit(changes: Manifest) {
    const before = this.manifest;
    const rollingUpdate = { ...before.rollingUpdate, ...changes.rollingUpdate };
    this.manifest = { ...before, ...changes, rollingUpdate, spec: { ...before.spec, ...changes.spec } };
    const { replicas = 1, image = 'game:1', container, volumes, labels, spec } = this.manifest;
    const template = {
      metadata: { labels: { app: 'arena', ...labels } },
      spec: {
        containers: [{ name: 'game', image, ...container }],
        ...(volumes && { volumes }),
        readinessGates: [{ conditionType: 'InPlaceUpdateReady' }],
      },
    };
    const generation = (this.set?.metadata.generation ?? 0) + 1;
    this.set = {
      metadata: { name: 'arena', namespace: 'games', uid: 'set', generation },
      spec: {
        ...{ replicas, template, selector: { matchLabels: { app: 'arena' } } },
        ...{
          podManagementPolicy: 'Parallel',
          updateStrategy: { rollingUpdate },
          shardkit: { spareProtected: true },
          ...spec,
        },
      },
      status: this.set?.status,
    };
    if (!findRevision(this.set, this.revisions)) this.revisions.push(newRevision(this.set, generation, 0));
    this.update = findRevision(this.set, this.revisions).metadata.name;
    return this;
  }

  podIndex() {
    const templates = new Map(this.revisions.map((one) => [one.metadata.name, templateIn(one)]));
    const history = new RevisionHistory(templates, this.set.status?.currentRevision ?? this.update, this.update);
    const settings = settingsOf(this.set);
    const podIndex = new PodIndex(settings, history);
    for (const [ordinal, pod] of this.pods) podIndex.put({ ordinal, pod, claims: [] }, this.nowMs);
    return podIndex;
  }

  /** One pass of the controller, which dies after `limit` writes. */
  pass(limit = Infinity) {
    const podIndex = this.podIndex();
    const { settings, history } = podIndex;
    const { create, intents } = decide(podIndex, this.nowMs);
    if (podIndex.pendingOrdinals.size > 0) this.report(podIndex);
    for (const creation of create) {
      if (limit-- <= 0) return this;
      const pod = newPod(creation, settings, history, this.nowMs);
      const uid = `pod-${this.writes.push(`create ${creation.ordinal}`)}-${this.nowMs}`;
      const annotations = settings.files.length > 0 ? filesRecord(pod, creation.ordinal, settings, undefined) : {};
      this.pods.set(creation.ordinal, merged(pod, { metadata: { uid, annotations }, spec: { nodeName: 'node' } }));
    }
    for (const [{ ordinal }, intent] of intents) {
      for (;;) {
        const write = nextWrite({ ordinal, pod: this.pods.get(ordinal) }, intent, settings, this.nowMs);
        if (!write) break;
        if (limit-- <= 0) return this;
        this.write(ordinal, write);
      }
    }
    return this.report(this.podIndex());
  }

  private report(podIndex: PodIndex) {
    const input = { nowMs: this.nowMs, collisionCount: 0 };
    this.set.status = statusOf(this.set.status, podIndex, decide(podIndex, this.nowMs), input);
    return this;
  }

  write(ordinal: number, write: PodWrite) {
    this.writes.push(`${write.to} ${ordinal}`);
    const deletionTimestamp = timestamp(this.nowMs);
    return this.patch(ordinal, write.to === 'delete' ? { metadata: { deletionTimestamp } } : write.patch);
  }

  patch(ordinal: number, patch: object) {
    if (this.pods.has(ordinal)) this.pods.set(ordinal, merged(this.pods.get(ordinal), patch));
    return this;
  }

  label(ordinal: number, labels: Record<string, string | null>) {
    return this.patch(ordinal, { metadata: { labels } });
  }

  /** The nodes catch up with these pods. An image whose name holds "missing" or "crash" does not come up. */
  kubelet(ordinals: Iterable<number> = [...this.pods.keys()]) {
    for (const ordinal of ordinals) {
      const pod = this.pods.get(ordinal);
      if (!pod || pod.metadata.deletionTimestamp) {
        this.pods.delete(ordinal);
        continue;
      }
      const status = nextPodStatus(pod, {
        now: timestamp(this.nowMs),
        hostIP: '192.0.2.1',
        nextPodIP: () => '192.0.2.2',
      });
      const conditions = merged(pod.status?.conditions, status.conditions);
      this.pods.set(ordinal, { ...pod, status: { ...status, conditions } });
    }
    return this;
  }

  /** Lets controller, nodes and time run until nothing more happens. */
  settle() {
    for (let [rounds, quiet] = [0, 0]; quiet < 2; rounds++) {
      if (rounds > 200) throw new Error(`never settles: ${this.writes.slice(-10)}`);
      const before = this.writes.length;
      this.pass().kubelet().nowMs += 60_000;
      quiet = this.writes.length === before ? quiet + 1 : 0;
    }
    return this;
  }

  /** `read` of each pod, lowest ordinal first. */
  each<T>(read: (pod: any, ordinal: number) => T) {
    return [...this.pods].sort(([a], [b]) => a - b).map(([ordinal, pod]) => read(pod, ordinal));
  }

  ordinals = () => this.each((_, ordinal) => ordinal);
  images = () => this.each((pod) => pod.spec.containers[0].image);
  states = () => this.each((pod) => pod.metadata.labels[Label.lifecycleState]);
  condition = (type: string): any => findCondition(this.set.status.conditions, type);

  /** The ordinals that got this kind of write, in order and once each. */
  written(...kinds: string[]) {
    const parts = this.writes.map((write) => write.split(' '));
    return [...new Set(parts.filter(([kind]) => kinds.includes(kind!)).map(([, ordinal]) => Number(ordinal)))];
  }
}

export const isServing = (pod: any) =>
  !pod.metadata.deletionTimestamp && findCondition<any>(pod.status?.conditions, 'Ready')?.status === 'True';
