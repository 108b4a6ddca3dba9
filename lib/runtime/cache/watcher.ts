import type { Status } from 'kubernetes-types/meta/v1';
import type { KubeObject, Resource, Stored } from '../../api/kubernetes/object';
import { backoffMs, type Clock } from '../clock';
import type { Kube, Selection } from '../kube/client';
import { hasCode, KubeError } from '../kube/error';
import { pathOf } from '../kube/paths';
import type { Logger } from '../log';
import { selects } from './selection';
import { Store, type StoreEntry } from './store';

export interface WatchOptions<T extends KubeObject, U = Stored<T>> extends Selection {
  /** What to keep of an object, or undefined to leave it out. It must not change its argument. */
  readonly transform?: (object: Stored<T>) => U | undefined;
  /** The kind may not be installed, or be installed later. Until then the cache is synced and empty. */
  readonly optional?: boolean;
  /** Reconnect after receiving nothing for this long. @default 75000, as bookmarks come once a minute */
  readonly silenceMs?: number;
}

/** A live copy of the objects that a watch selects. Our own writes appear in it immediately. */
export interface Cache<T> extends Pick<Store<T>, 'get' | 'values' | 'size' | 'onChange' | 'index'> {
  /** Resolves once the initial list is stored. */
  readonly synced: Promise<void>;
  /** False until the initial list is stored, and while an optional kind is not installed or may not be listed. */
  readonly available: boolean;
}

export interface WatchContext {
  readonly kube: Kube;
  readonly log: Logger;
  readonly clock: Clock;
  /** Called when a watch restarts for any reason other than its normal timeout. */
  readonly onRestart?: (resource: Resource, cause: 'expired' | 'silent' | 'failed') => void;
}

type WatchEvent =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: Stored<KubeObject> }
  | { type: 'ERROR'; object: Status };

const WATCH_SECONDS = 300;
const LONGEST_RETRY_MS = 15_000;
/** The least time between the starts of two watches. */
const SHORTEST_WATCH_MS = 1000;

/** An informer: it lists and then watches one kind, for as long as `run` runs. */
export class Watcher<T extends KubeObject, U = Stored<T>> extends Store<U> implements Cache<U> {
  readonly synced: Promise<void>;
  available = false;
  private markSynced = (): void => {};
  private readonly selected: ReturnType<typeof selects>;
  private readonly log: Logger;

  constructor(
    readonly resource: Resource<T>,
    private readonly options: WatchOptions<T, U>,
    private readonly context: WatchContext,
  ) {
    const log = context.log.child({ resource: resource.plural });
    const transform = options.transform ?? ((object) => object as U);
    super(
      (object) => transform(object as Stored<T>),
      (error, key) => log.error('Cannot handle a change', { key, error }),
    );
    this.log = log;
    this.selected = selects(options);
    this.synced = new Promise((resolve) => {
      this.markSynced = resolve;
    });
  }

  /** Never rejects: every failure is logged and retried. */
  async run(signal: AbortSignal): Promise<void> {
    const { kube, clock, onRestart } = this.context;
    const unsubscribe = kube.onWrite(this.resource, {
      written: (object) => this.written(object, this.selected(object)),
      deleted: (ref, uid) => this.deleted(ref, uid),
    });
    let listed = false;
    let failures = 0;
    while (!signal.aborted) {
      const startedAt = clock.monotonic();
      try {
        if (!listed) await this.list();
        listed = true;
        await this.watch(signal);
        failures = 0;
        await clock.sleep(startedAt + SHORTEST_WATCH_MS - clock.monotonic(), signal);
      } catch (error) {
        if (signal.aborted) break;
        if (clock.monotonic() - startedAt > LONGEST_RETRY_MS) failures = 0;
        if (isExpired(error)) {
          listed = false;
          onRestart?.(this.resource, 'expired');
          this.log.info('Watch has expired; listing again');
        } else if (this.options.optional && hasCode(error, 403, 404)) {
          listed = false;
          this.markUnavailable(error, failures === 0);
        } else {
          if (hasCode(error, 404)) listed = false;
          onRestart?.(this.resource, 'failed');
          this.log.warn('Watch failed; retrying', { error });
        }
        const retryAfterMs = hasCode(error, 429) ? (error.details?.retryAfterSeconds ?? 1) * 1000 : 0;
        await clock.sleep(retryAfterMs + backoffMs(++failures, 100, LONGEST_RETRY_MS), signal);
      }
    }
    unsubscribe();
  }

  private async list(): Promise<void> {
    const beforeList = this.snapshot();
    const entries: StoreEntry<U>[] = [];
    let version = '';
    for await (const { items, resourceVersion } of this.context.kube.pages(this.resource, this.options)) {
      for (const item of items) entries.push(this.entryOf(item));
      version = resourceVersion;
    }
    this.available = true;
    this.replace(entries, version, beforeList);
    this.markSynced();
  }

  private async watch(signal: AbortSignal): Promise<void> {
    const { namespace, labelSelector, fieldSelector, silenceMs = 75_000 } = this.options;
    const query = {
      watch: true,
      allowWatchBookmarks: true,
      resourceVersion: this.position,
      timeoutSeconds: Math.round(WATCH_SECONDS * (1 + Math.random())),
      labelSelector,
      fieldSelector,
    };
    const path = pathOf(this.context.kube.served(this.resource), { namespace }, query);
    const end = await this.context.kube.transport.stream(path, { silenceMs, signal }, (line) => {
      const event = JSON.parse(line) as WatchEvent;
      if (event.type === 'ERROR') throw new KubeError(event.object);
      if (event.type === 'BOOKMARK') this.position = event.object.metadata.resourceVersion;
      else this.observed(event.object, event.type === 'DELETED');
    });
    if (end === 'silent') this.context.onRestart?.(this.resource, 'silent');
  }

  private markUnavailable(error: KubeError, first: boolean): void {
    this.available = false;
    // After a 403 the objects still exist, so the cache keeps them.
    if (error.code === 404) this.replace([], '', this.snapshot());
    if (first) this.log[error.code === 404 ? 'debug' : 'info']('Optional kind is not available', { error });
    this.markSynced();
  }
}

/** Our position is older than the API server's history, or ahead of it because etcd was restored. */
function isExpired(error: unknown): boolean {
  if (hasCode(error, 410)) return true;
  return hasCode(error, 504) && !!error.details?.causes?.some(({ reason }) => reason === 'ResourceVersionTooLarge');
}
