import type { Cluster } from '../contract';
import { type Change, isOf, type Row } from './rows';

type Counts = Cluster['totals'];
const SUMS = ['sets', 'servers', 'allocated', 'players', 'capacity'] as const;

const zero = (): Counts => ({ sets: 0, servers: 0, allocated: 0, players: 0, capacity: 0, states: {} });

/** One cluster's counts, kept by namespace because that is how far a role reaches. */
export class Totals {
  private readonly byNamespace = new Map<string, Counts>();

  count({ before, after }: Change): void {
    if (after) this.add(after, 1);
    if (before) this.add(before, -1);
  }

  of(visible: (namespace: string) => boolean): Counts {
    const sum = zero();
    for (const [namespace, counts] of this.byNamespace) {
      if (!visible(namespace)) continue;
      for (const name of SUMS) sum[name] += counts[name];
      for (const [state, servers] of Object.entries(counts.states) as [keyof Counts['states'], number][]) {
        if (servers > 0) sum.states[state] = (sum.states[state] ?? 0) + servers;
      }
    }
    return sum;
  }

  private add(row: Row, sign: 1 | -1): void {
    const { namespace } = row.item;
    const counts = this.byNamespace.get(namespace) ?? zero();
    if (isOf('sets', row)) counts.sets += sign;
    if (isOf('servers', row)) {
      const { state, opsState, players = 0, capacity = 0 } = row.item;
      counts.servers += sign;
      counts.states[state] = (counts.states[state] ?? 0) + sign;
      counts.allocated += opsState === 'Allocated' ? sign : 0;
      counts.players += sign * players;
      counts.capacity += sign * capacity;
    }
    if (counts.sets + counts.servers > 0) this.byNamespace.set(namespace, counts);
    else this.byNamespace.delete(namespace);
  }
}
