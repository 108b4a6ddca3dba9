import { type IncomingMessage, request } from 'node:http';
import { createInterface } from 'node:readline';
import { KEDA_SERVICE } from '../../lib/api/platform/game-manager';
import { nameOf, summaryOf } from './fields';
import type { Journal } from './journal';

/** `now` is undefined for a removal, and `before` for a new object. */
export type Change = (now: any, before: any) => void;

function etcd(path: string, body: object) {
  return new Promise<IncomingMessage>((resolve, reject) => {
    request(`http://127.0.0.1:2379/v3/${path}`, { method: 'POST', agent: false }, resolve)
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

const decoded = (base64: string) => Buffer.from(base64, 'base64').toString();

/**
 * Watches etcd directly, which puts the writes to all kinds in one order and works while the API server is down.
 * Revisions are consecutive, so a missed write is detected.
 */
export class Observer {
  private revision = 0;
  private readonly byKey = new Map<string, any>();
  private readonly byKind = new Map<string, Map<string, any>>();
  private readonly handlers: [string, Change][] = [];
  private stream?: IncomingMessage;

  constructor(
    private readonly namespace: string,
    private readonly journal: Journal,
  ) {}

  get = (kind: string, name: string) => this.byKind.get(kind)?.get(name);
  all = (kind: string): any[] => [...(this.byKind.get(kind)?.values() ?? [])];
  everything = () => [...this.byKey.values()];

  /** The handler sees all objects as they were right after that write. */
  on(kind: string, handler: Change) {
    this.handlers.push([kind, handler]);
  }

  async start() {
    const everyKey = { key: 'AA==', range_end: 'AA==' };
    const stream = await etcd('watch', { create_request: everyKey });
    this.stream = stream;
    const fail = (error: unknown) => this.stream && this.journal.violation('suite failed', 'observer', String(error));
    createInterface({ input: stream })
      .on('error', fail)
      .on('close', () => fail('lost its watch'))
      .on('line', (line) => {
        try {
          const { result } = JSON.parse(line);
          if (result.canceled) throw new Error(line);
          for (const event of result.events ?? []) this.take(event);
        } catch (error) {
          fail((error as Error).stack);
        }
      });
  }

  stop() {
    const { stream } = this;
    this.stream = undefined;
    stream?.destroy();
  }

  /** Drops etcd's history, up to what has been seen here. */
  async compact() {
    const { statusCode } = (await etcd('kv/compaction', { revision: this.revision, physical: true })).resume();
    if (statusCode !== 200) throw new Error(`etcd answered ${statusCode} to a compaction`);
  }

  private take({ type, kv }: any) {
    const [previous, revision] = [this.revision, Number(kv.mod_revision)];
    this.revision = revision;
    if (previous && revision > previous + 1) throw new Error(`missed the writes between ${previous} and ${revision}`);
    const key = decoded(kv.key);
    const ours = key.includes(`/${this.namespace}`) || key.includes('/portclaims/');
    if (!ours || key.startsWith('/registry/events/') || key.includes('/kube-node-lease/')) return;

    // The game manager's KEDA Service belongs to no game server.
    if (key.endsWith(`/${KEDA_SERVICE}`)) return;

    const [now, before] = [type === 'DELETE' ? undefined : JSON.parse(decoded(kv.value)), this.byKey.get(key)];
    const object = now ?? before;
    if (!object) return;
    const named = this.byKind.get(object.kind) ?? new Map();
    this.byKind.set(object.kind, named);
    if (now) {
      now.metadata.resourceVersion = String(revision);
      this.byKey.set(key, now);
      named.set(nameOf(now), now);
    } else {
      this.byKey.delete(key);
      named.delete(nameOf(before));
    }
    this.journal.count('versions observed');
    const summary = now ? summaryOf(now) : 'GONE';
    if (!before || summary !== summaryOf(before))
      this.journal.note(`#${revision} ${object.kind} ${nameOf(object)} ${summary}`);
    for (const [kind, handler] of this.handlers) if (kind === object.kind) handler(now, before);
  }
}
