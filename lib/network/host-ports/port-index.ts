import type { Pod } from 'kubernetes-types/core/v1';
import { allContainersOf } from '../../api/kubernetes/pods';
import { type PortRange, portsOf } from '../config';

/** The host ports of one pod, whatever their protocol. */
export interface HostPortUsage {
  /** Absent until the pod is scheduled. */
  readonly node?: string | undefined;
  readonly ports: readonly number[];
}

export function usageOf({ spec, status }: Pod): HostPortUsage {
  if (status?.phase === 'Succeeded' || status?.phase === 'Failed') return { ports: [] };
  const ports = allContainersOf(spec)
    .flatMap((container) => container.ports ?? [])
    .flatMap(({ hostPort }) => hostPort || []);
  return { node: spec?.nodeName, ports: [...new Set(ports)] };
}

type PortCounts = Map<number, number>;

/**
 * Tracks which pods use which host ports. It is not persisted: the scheduler prevents real conflicts, and this index
 * only avoids giving a pod ports that no node has free.
 */
export class HostPortIndex {
  private readonly users = new Map<string, HostPortUsage>();
  private readonly everywhere: PortCounts = new Map();
  private readonly unscheduled: PortCounts = new Map();
  private readonly byNode = new Map<string, PortCounts>();
  private readonly range: readonly number[];

  constructor(range: PortRange) {
    this.range = [...portsOf(range)];
  }

  /** Replaces the recorded usage of one pod. `undefined` removes it. */
  record(user: string, usage: HostPortUsage | undefined): void {
    const before = this.users.get(user);
    if (before) this.count(before, -1);
    this.users.delete(user);
    if (!usage || usage.ports.length === 0) return;
    this.users.set(user, usage);
    this.count(usage, 1);
  }

  /**
   * Chooses `count` distinct ports that are not in `own`: the least used, lowest first, that are all free on one of
   * `nodes`. If every node is full, it returns the least used ports and the pod waits for a node. It returns fewer than
   * `count` if the range is too small.
   */
  choose(count: number, own: readonly number[], nodes: () => Iterable<string>): number[] {
    const least = this.leastUsed(count, own);
    if (least.every((port) => this.usersOf(port) === 0) || this.fitsSoon(least, own, nodes())) return least;
    const ranked = this.range.filter((port) => !own.includes(port)).sort((a, b) => this.usersOf(a) - this.usersOf(b));
    return this.fit(count, own, [...nodes()], ranked) ?? least;
  }

  /** Whether one of the nodes has `count` free ports that no unscheduled pod needs. */
  hasRoom(count: number, own: readonly number[], nodes: readonly string[]): boolean {
    const candidates = this.range.filter((port) => !own.includes(port));
    return this.fit(count, own, nodes, candidates) !== undefined;
  }

  isFreeOn(node: string, ports: readonly number[]): boolean {
    const used = this.byNode.get(node);
    return !ports.some((port) => used?.has(port));
  }

  private usersOf(port: number): number {
    return this.everywhere.get(port) ?? 0;
  }

  private leastUsed(count: number, own: readonly number[]): number[] {
    const least: number[] = [];
    let most = Infinity;
    for (const port of this.range) {
      if (this.usersOf(port) >= most || own.includes(port)) continue;
      least.splice(least.findLastIndex((other) => this.usersOf(other) <= this.usersOf(port)) + 1, 0, port);
      if (least.length > count) least.pop();
      if (least.length === count) most = this.usersOf(least.at(-1)!);
      if (most === 0) break;
    }
    return least;
  }

  /** A fast path: the first few nodes usually prove that `fit` would pick these ports. */
  private fitsSoon(ports: readonly number[], own: readonly number[], nodes: Iterable<string>): boolean {
    let waiting = Math.max(...ports.map((port) => this.unscheduled.get(port) ?? 0));
    for (const node of nodes)
      if (this.isFreeOn(node, ports) && this.isFreeOn(node, own) && waiting-- === 0) return true;
    return false;
  }

  private fit(count: number, own: readonly number[], all: readonly string[], ranked: number[]): number[] | undefined {
    const nodes = all.filter((node) => this.isFreeOn(node, own));
    const picked = nodes.map((): number[] => []);
    for (const port of ranked) {
      const free = [...nodes.keys()].filter((index) => !this.byNode.get(nodes[index]!)?.has(port));
      // Each unscheduled pod with this port will use it on one of those nodes.
      if (free.length <= (this.unscheduled.get(port) ?? 0)) continue;
      for (const index of free) if (picked[index]!.push(port) === count) return picked[index];
    }
    return undefined;
  }

  private count({ node, ports }: HostPortUsage, change: 1 | -1): void {
    const place = node === undefined ? this.unscheduled : (this.byNode.get(node) ?? new Map<number, number>());
    for (const counts of [this.everywhere, place]) {
      for (const port of ports) {
        const users = (counts.get(port) ?? 0) + change;
        if (users > 0) counts.set(port, users);
        else counts.delete(port);
      }
    }
    if (node === undefined) return;
    if (place.size > 0) this.byNode.set(node, place);
    else this.byNode.delete(node);
  }
}
