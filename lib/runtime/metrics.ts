import { Counter, Gauge, Histogram, Registry } from 'prom-client';

export interface MetricSpec<Label extends string = never> {
  readonly name: string;
  readonly help: string;
  readonly labels?: readonly Label[];
}

export interface MetricSample<Label extends string = never> {
  readonly labels?: Readonly<Record<Label, string>>;
  readonly value: number;
}

export interface CollectedSpec<Label extends string> extends MetricSpec<Label> {
  /** @default 'gauge' */
  readonly type?: 'gauge' | 'counter';
  /** @default false - only the leader exports it, so that a sum over replicas counts each object once */
  readonly everyReplica?: boolean;
}

const SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60];

/** What a process exports to Prometheus. */
export class Metrics {
  /** The manager keeps this current. */
  leading = false;
  private readonly always = new Registry();
  private readonly leaderOnly = new Registry();

  constructor() {
    const own = (name: string, help: string, type: 'gauge' | 'counter', read: () => number): void =>
      this.collect({ name, help, type, everyReplica: true }, () => [{ value: read() }]);
    own('process_cpu_seconds_total', 'User and system CPU time spent.', 'counter', () => {
      const { user, system } = process.cpuUsage();
      return (user + system) / 1e6;
    });
    own('process_resident_memory_bytes', 'Resident memory.', 'gauge', () => process.memoryUsage.rss());
    own('process_start_time_seconds', 'When the process started.', 'gauge', () => performance.timeOrigin / 1000);
    own('nodejs_heap_size_used_bytes', 'JavaScript heap in use.', 'gauge', () => process.memoryUsage().heapUsed);
  }

  counter<Label extends string = never>({ name, help, labels = [] }: MetricSpec<Label>): Counter<Label> {
    return new Counter({ name, help, labelNames: labels, registers: [this.always] });
  }

  gauge<Label extends string = never>({ name, help, labels = [] }: MetricSpec<Label>): Gauge<Label> {
    return new Gauge({ name, help, labelNames: labels, registers: [this.always] });
  }

  /** The default buckets suit seconds, from 5 ms to a minute. */
  histogram<Label extends string = never>(spec: MetricSpec<Label> & { buckets?: number[] }): Histogram<Label> {
    const { name, help, labels = [], buckets = SECONDS } = spec;
    return new Histogram({ name, help, labelNames: labels, buckets, registers: [this.always] });
  }

  /** A metric read at each scrape, so it costs nothing between scrapes. Samples with the same labels are added up. */
  collect<Label extends string = never>(spec: CollectedSpec<Label>, read: () => Iterable<MetricSample<Label>>): void {
    const { name, help, labels: labelNames = [], type, everyReplica } = spec;
    const collect = (): void => {
      metric.reset();
      // Without labels, a reset leaves a series with the value 0. A metric with no sample should have no series.
      if (labelNames.length === 0) metric.remove({});
      for (const { labels, value } of read()) metric.inc(labels ?? {}, value);
    };
    const settings = { name, help, labelNames, collect, registers: [everyReplica ? this.always : this.leaderOnly] };
    const metric: Counter<string> | Gauge<string> = type === 'counter' ? new Counter(settings) : new Gauge(settings);
  }

  /** Prometheus' text format. */
  async render(): Promise<string> {
    return (await this.always.metrics()) + (this.leading ? await this.leaderOnly.metrics() : '');
  }
}
