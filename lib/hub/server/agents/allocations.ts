import type * as z from 'zod';
import { requestErrors } from '../../../api/allocation';
import type { Caller } from '../access/access';
import type { Allocated, ErrorCode } from '../contract';
import type { Fleet } from '../fleet/fleet';
import { Rejection } from '../http/rejection';
import { BoundedMap } from '../../../support/bounded-map';
import type { allocate } from '../schemas/requests';
import { demand, type Desk } from './desk';

/** After these, no server was taken. The first that any cluster gave is the answer when all fail. */
const FALLS_OVER = ['Exhausted', 'Conflict', 'Unavailable', 'Expired', 'Forbidden', 'NotFound'] as const;
const REMEMBERED_KEYS = 50_000;

/** Takes an idle server from the first cluster that has one. */
export class Allocations {
  /** Where each key was served. Its cluster is asked first the next time, since only that one knows the key. */
  private readonly homes = new BoundedMap<string>(REMEMBERED_KEYS);
  private readonly running = new Map<string, Promise<unknown>>();

  constructor(
    private readonly fleet: Fleet,
    private readonly desk: Desk,
  ) {}

  async allocate(caller: Caller, wish: z.infer<typeof allocate>): Promise<Allocated> {
    if (wish.key === undefined) return this.search(caller, wish, undefined);
    const key = `${wish.namespace}/${wish.key}`;
    // Two requests with one key could otherwise end up in two clusters.
    while (this.running.has(key)) await this.running.get(key);
    const search = this.search(caller, wish, key);
    const forget = (): unknown => this.running.delete(key);
    this.running.set(key, search.then(forget, forget));
    return search;
  }

  private async search(caller: Caller, wish: z.infer<typeof allocate>, key: string | undefined): Promise<Allocated> {
    const { namespace, clusters, ...request } = wish;
    const faults = requestErrors(request);
    if (faults.length > 0) throw Rejection.invalid('body', faults);
    const home = key && this.homes.get(key);
    const order = this.candidates(caller, namespace, clusters).sort((a, b) => Number(b === home) - Number(a === home));
    const settle = (cluster: string): void => {
      if (key === undefined) return;
      this.homes.delete(key);
      this.homes.obtain(key, () => cluster);
    };

    const skipped: Allocated['skipped'] = [];
    for (const cluster of order) {
      try {
        const allocation = await this.desk.command(caller, cluster, { type: 'allocate', namespace, request });
        settle(cluster);
        return { cluster, ...allocation, skipped };
      } catch (error) {
        if (!(error instanceof Rejection)) throw error;
        if (error.code === 'Unknown') settle(cluster);
        if (!(FALLS_OVER as readonly ErrorCode[]).includes(error.code)) throw error;
        skipped.push({ cluster, error: error.toJSON() });
      }
    }
    const code = FALLS_OVER.find((gravest) => skipped.some(({ error }) => error.code === gravest))!;
    const lines = skipped.map(({ cluster, error }) => `${cluster}: ${error.message}`);
    throw new Rejection(code, ['no cluster gave a server', ...lines].join('\n'));
  }

  private candidates(caller: Caller, namespace: string, named: readonly string[] | undefined): string[] {
    for (const cluster of named ?? []) {
      demand(caller, 'operator', { cluster, namespace });
      this.desk.linkOf(caller, cluster);
    }
    const allowed = (cluster: string): boolean => caller.permissions.allows('operator', cluster, namespace);
    const clusters = [...new Set(named ?? this.fleet.clusters.keys())].filter(allowed);
    if (clusters.length > 0) return clusters;
    const needed = `the role operator in namespace ${namespace} of some cluster`;
    throw new Rejection('Forbidden', `${caller.id} needs ${needed}; ask for it in the hub's roles`);
  }
}
