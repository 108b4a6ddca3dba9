import type { Clock } from '../../../runtime/clock';
import type { Permissions } from '../access/permissions';
import type { Address, History } from '../contract';
import { type Filter, placeTest } from './filters';
import type { Fleet } from './fleet';

export const SAMPLE_MS = 15_000;
const SAMPLES = 240;
const UNKNOWN = -1;

interface Series extends Address {
  /** A ring, by the sample's number. */
  readonly players: Int32Array;
  lastSample: number;
}

/** The players of each set that counts them, over the last hour. */
export class PlayerHistory {
  private readonly series = new Map<string, Series>();
  private readonly times: number[] = [];
  private taken = 0;

  constructor(
    private readonly fleet: Fleet,
    private readonly clock: Clock,
  ) {}

  sample(): void {
    const slot = this.taken % SAMPLES;
    this.times[slot] = this.clock.now();
    for (const [key, series] of this.series) {
      series.players[slot] = UNKNOWN;
      if (this.taken - series.lastSample >= SAMPLES) this.series.delete(key);
    }
    for (const { players, ...address } of this.present()) {
      const key = `${address.cluster}/${address.namespace}/${address.name}`;
      const series = this.series.get(key) ?? {
        ...address,
        players: new Int32Array(SAMPLES).fill(UNKNOWN),
        lastSample: 0,
      };
      series.players[slot] = players;
      series.lastSample = this.taken;
      this.series.set(key, series);
    }
    this.taken++;
  }

  /** Sums over the sets that were known at each time. */
  read(filter: Filter, permissions: Permissions): History {
    const inPlace = placeTest(filter, permissions);
    const wanted = ({ cluster, namespace, name }: Address): boolean =>
      (filter.set?.includes(name) ?? true) && inPlace(cluster, namespace);
    const point = (atMs: number, counts: number[]): History['points'][number] => ({
      time: new Date(atMs).toISOString(),
      players: counts.reduce<number | null>((sum, count) => (count < 0 ? sum : (sum ?? 0) + count), null),
    });
    const chosen = [...this.series.values()].filter(wanted);
    const kept = Math.min(this.taken, SAMPLES);
    const past = Array.from({ length: kept }, (_, index) => {
      const slot = (this.taken - kept + index) % SAMPLES;
      return point(
        this.times[slot]!,
        chosen.map(({ players }) => players[slot]!),
      );
    });
    const now = point(
      this.clock.now(),
      this.present()
        .filter(wanted)
        .map(({ players }) => players),
    );
    return { stepSeconds: SAMPLE_MS / 1000, points: [...past, now] };
  }

  private present(): (Address & { players: number })[] {
    return this.fleet
      .rows('sets')
      .flatMap(({ item: { cluster, namespace, name, players } }) =>
        players && !this.fleet.clusters.get(cluster)?.stale
          ? [{ cluster, namespace, name, players: players.count }]
          : [],
      );
  }
}
