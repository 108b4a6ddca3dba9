import type { Clock } from '../../../runtime/clock';
import type { Permissions } from '../auth/permissions';
import type { HistoryResult, ObjectAddress } from '../contract';
import { type ListFilter, namespaceMatcher } from './filters';
import type { FleetCache } from './fleet-cache';

export const SAMPLE_MS = 15_000;
const SAMPLES = 240;
const UNKNOWN = -1;

interface Series extends ObjectAddress {
  /** A ring buffer, indexed by the sample's number. */
  readonly players: Int32Array;
  lastSample: number;
}

/** The last hour of player counts, for each set that counts players. */
export class PlayerHistory {
  private readonly series = new Map<string, Series>();
  private readonly times: number[] = [];
  private sampleCount = 0;

  constructor(
    private readonly fleet: FleetCache,
    private readonly clock: Clock,
  ) {}

  sample(): void {
    const slot = this.sampleCount % SAMPLES;
    this.times[slot] = this.clock.now();
    for (const [key, series] of this.series) {
      series.players[slot] = UNKNOWN;
      if (this.sampleCount - series.lastSample >= SAMPLES) this.series.delete(key);
    }
    for (const { players, ...address } of this.currentCounts()) {
      const key = `${address.cluster}/${address.namespace}/${address.name}`;
      const series = this.series.get(key) ?? {
        ...address,
        players: new Int32Array(SAMPLES).fill(UNKNOWN),
        lastSample: 0,
      };
      series.players[slot] = players;
      series.lastSample = this.sampleCount;
      this.series.set(key, series);
    }
    this.sampleCount++;
  }

  /** Sums over the sets that were known at each time. */
  read(filter: ListFilter, permissions: Permissions): HistoryResult {
    const inNamespace = namespaceMatcher(filter, permissions);
    const wanted = ({ cluster, namespace, name }: ObjectAddress): boolean =>
      (filter.set?.includes(name) ?? true) && inNamespace(cluster, namespace);
    const point = (atMs: number, counts: number[]): HistoryResult['points'][number] => ({
      time: new Date(atMs).toISOString(),
      players: counts.reduce<number | null>((sum, count) => (count < 0 ? sum : (sum ?? 0) + count), null),
    });
    const chosen = [...this.series.values()].filter(wanted);
    const kept = Math.min(this.sampleCount, SAMPLES);
    const past = Array.from({ length: kept }, (_, index) => {
      const slot = (this.sampleCount - kept + index) % SAMPLES;
      return point(
        this.times[slot]!,
        chosen.map(({ players }) => players[slot]!),
      );
    });
    const now = point(
      this.clock.now(),
      this.currentCounts()
        .filter(wanted)
        .map(({ players }) => players),
    );
    return { stepSeconds: SAMPLE_MS / 1000, points: [...past, now] };
  }

  private currentCounts(): (ObjectAddress & { players: number })[] {
    return this.fleet
      .rows('sets')
      .flatMap(({ item: { cluster, namespace, name, players } }) =>
        players && !this.fleet.clusters.get(cluster)?.stale
          ? [{ cluster, namespace, name, players: players.count }]
          : [],
      );
  }
}
