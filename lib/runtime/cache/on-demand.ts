import type { KubeObject, Resource, Stored } from '../../api/kubernetes/object';
import { aborted, type Manager } from '../manager';
import type { KeysOf } from './key-index';
import type { ChangeHandler } from './store';

interface Watch<U> {
  readonly stop: AbortController;
  /** Resolves once the first list is in, or the watch is stopped. */
  readonly settled: Promise<void>;
  readonly values: () => U[];
  readonly under: (key: string) => U[];
}

/** Watches a kind in just the namespaces that some controller needs now, and costs nothing while none does. */
export class OnDemand<T extends KubeObject, U> {
  private readonly watches = new Map<string, Watch<U>>();
  private readonly needs = new Map<string, ReadonlySet<string>>();
  private readonly handlers: ChangeHandler<U>[] = [];

  constructor(
    private readonly manager: Manager,
    private readonly resource: Resource<T>,
    private readonly options: { readonly transform: (object: Stored<T>) => U; readonly keysOf: KeysOf<U> },
  ) {}

  /** Replaces the namespaces that `user` needs, and resolves when they can be read. */
  async need(user: string, namespaces: Iterable<string>): Promise<void> {
    const own = new Set(namespaces);
    this.needs.set(user, own);
    const wanted = new Set([...this.needs.values()].flatMap((each) => [...each]));
    for (const [namespace, { stop }] of this.watches) {
      if (wanted.has(namespace)) continue;
      stop.abort();
      this.watches.delete(namespace);
    }
    await Promise.all([...own].map((namespace) => (this.watches.get(namespace) ?? this.start(namespace)).settled));
  }

  in(namespace: string): U[] {
    return this.watches.get(namespace)?.values() ?? [];
  }

  /** Those that `keysOf` files under this key, in every watched namespace. */
  under(key: string): U[] {
    return [...this.watches.values()].flatMap((watch) => watch.under(key));
  }

  /** Hears nothing of the objects of a namespace that is let go. */
  onChange(handler: ChangeHandler<U>): void {
    this.handlers.push(handler);
  }

  private start(namespace: string): Watch<U> {
    const stop = new AbortController();
    const { transform, keysOf } = this.options;
    const cache = this.manager.watch(this.resource, { namespace, transform, signal: stop.signal });
    const index = cache.index(keysOf);
    cache.onChange((...change) => this.handlers.forEach((handler) => handler(...change)));
    const settled = Promise.race([cache.synced, aborted(stop.signal)]);
    const watch: Watch<U> = { stop, settled, values: () => cache.values(), under: (key) => index.get(key) };
    this.watches.set(namespace, watch);
    return watch;
  }
}
