import type { KubeObject, Resource, Stored } from '../../api/kubernetes/object';
import { aborted, type Manager } from '../manager';
import type { KeysOf } from './key-index';
import type { ChangeHandler } from './store';

interface Watch<U> {
  readonly stop: AbortController;
  /** Resolves once the initial list is stored, or the watch is stopped. */
  readonly syncedOrStopped: Promise<void>;
  readonly values: () => U[];
  readonly under: (key: string) => U[];
}

/** Watches a kind only in the namespaces that some controller currently needs. */
export class OnDemandCache<T extends KubeObject, U> {
  private readonly watches = new Map<string, Watch<U>>();
  private readonly needs = new Map<string, ReadonlySet<string>>();
  private readonly handlers: ChangeHandler<U>[] = [];

  constructor(
    private readonly manager: Manager,
    private readonly resource: Resource<T>,
    private readonly options: { readonly transform: (object: Stored<T>) => U; readonly keysOf: KeysOf<U> },
  ) {}

  /** Replaces the namespaces that `consumer` needs, and resolves when their caches are synced. */
  async watchNamespaces(consumer: string, namespaces: Iterable<string>): Promise<void> {
    const own = new Set(namespaces);
    this.needs.set(consumer, own);
    const wanted = new Set([...this.needs.values()].flatMap((each) => [...each]));
    for (const [namespace, { stop }] of this.watches) {
      if (wanted.has(namespace)) continue;
      stop.abort();
      this.watches.delete(namespace);
    }
    await Promise.all(
      [...own].map((namespace) => (this.watches.get(namespace) ?? this.start(namespace)).syncedOrStopped),
    );
  }

  inNamespace(namespace: string): U[] {
    return this.watches.get(namespace)?.values() ?? [];
  }

  /** The objects with this index key, in every watched namespace. */
  byIndexKey(key: string): U[] {
    return [...this.watches.values()].flatMap((watch) => watch.under(key));
  }

  /** The handler is not called for the objects of a namespace whose watch stops. */
  onChange(handler: ChangeHandler<U>): void {
    this.handlers.push(handler);
  }

  private start(namespace: string): Watch<U> {
    const stop = new AbortController();
    const { transform, keysOf } = this.options;
    const cache = this.manager.watch(this.resource, { namespace, transform, signal: stop.signal });
    const index = cache.index(keysOf);
    cache.onChange((...change) => this.handlers.forEach((handler) => handler(...change)));
    const syncedOrStopped = Promise.race([cache.synced, aborted(stop.signal)]);
    const watch: Watch<U> = { stop, syncedOrStopped, values: () => cache.values(), under: (key) => index.get(key) };
    this.watches.set(namespace, watch);
    return watch;
  }
}
