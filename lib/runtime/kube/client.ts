import type { ListMeta, Status } from 'kubernetes-types/meta/v1';
import { apiVersionOf, type KubeObject, type Ref, type Resource, type Stored } from '../../api/kubernetes/object';
import { type InstallMode, servedIn, STANDALONE } from '../../api/platform/install-mode';
import { sameJson } from '../../support/equality';
import type { Connection } from './connection';
import { hasCode } from './error';
import { pathOf, type QueryParams, type ResourcePath } from './paths';
import { type ApiRequest, Transport, type TransportOptions } from './transport';

export interface Selection {
  /** @default - every namespace */
  readonly namespace?: string | undefined;
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
}

export interface WriteOptions {
  /** The API server validates the write and responds, but stores nothing. */
  readonly dryRun?: boolean;
  readonly fieldManager?: string;
  readonly fieldValidation?: 'Strict' | 'Warn' | 'Ignore';
  readonly subresource?: string;
  /** For an object whose exact bytes matter. */
  readonly encode?: ApiRequest['encode'];
}

export interface PatchOptions extends WriteOptions {
  /** @default 'merge' */
  readonly type?: keyof typeof PATCH_TYPES;
  /** With `apply`, takes over fields that others own. */
  readonly force?: boolean;
}

export interface DeleteOptions {
  /** Refuse with 409 if the name now belongs to another object. */
  readonly uid?: string | undefined;
  /** Refuse with 409 if the object has changed. */
  readonly resourceVersion?: string | undefined;
  readonly gracePeriodSeconds?: number;
  readonly propagationPolicy?: 'Background' | 'Foreground' | 'Orphan';
  readonly dryRun?: boolean;
}

/** Receives the results of this client's writes to one kind. */
export interface WriteListener {
  written(object: Stored<KubeObject>): void;
  deleted(ref: Ref, uid: string): void;
}

type Versioned = { readonly metadata: Ref & { readonly resourceVersion: string } };

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  json: 'application/json-patch+json',
  apply: 'application/apply-patch+yaml',
} as const;

const PAGE_SIZE = 250;

/** The Kubernetes API. Failures are `KubeError`s. What a write returns is shared with the caches: never change it. */
export class Kube {
  readonly transport: Transport;
  readonly mode: InstallMode;
  private readonly fieldManager: string;
  private readonly fieldValidation: WriteOptions['fieldValidation'];
  private readonly listeners = new Map<string, Set<WriteListener>>();

  constructor(connection: Connection, options: TransportOptions) {
    this.transport = new Transport(connection, options);
    this.mode = connection.mode ?? STANDALONE;
    this.fieldManager = options.fieldManager;
    // Looking for unknown fields costs the API server time, which is wasted if we ignore its warnings.
    this.fieldValidation = options.warn ? undefined : 'Ignore';
  }

  /** The kind with the API group in which this cluster serves it. The methods below call this themselves. */
  served<R extends Resource>(resource: R): R {
    return servedIn(this.mode, resource);
  }

  /** Any call that the methods below do not cover: discovery, evictions, `/version`. It does not update the caches. */
  async request<T>(call: ApiRequest): Promise<T> {
    const text = await this.transport.send(call);
    try {
      return JSON.parse(text) as T;
    } catch (cause) {
      throw new Error(`the answer to ${call.method} ${call.path} is not JSON; is this a Kubernetes API server?`, {
        cause,
      });
    }
  }

  /** Undefined when there is no such object. */
  async get<T extends KubeObject>(resource: Resource<T>, { namespace, name }: Ref): Promise<Stored<T> | undefined> {
    // A name may come from a user's spec. The API server rejects such names with an error, which would be retried for ever.
    if (/[/%]|^\.\.?$/.test(name ?? '')) return undefined;
    try {
      const path = pathOf(this.served(resource), { namespace, name: name ?? '' });
      return await this.request({ method: 'GET', path, resource: resource.plural });
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  async list<T extends KubeObject>(resource: Resource<T>, selection: Selection = {}): Promise<Stored<T>[]> {
    const all: Stored<T>[] = [];
    for await (const { items } of this.pages(resource, selection)) all.push(...items);
    return all;
  }

  /** One consistent list, a page at a time. */
  async *pages<T extends KubeObject>(
    resource: Resource<T>,
    { namespace, labelSelector, fieldSelector }: Selection = {},
  ): AsyncGenerator<{ items: Stored<T>[]; resourceVersion: string }> {
    let next: string | undefined;
    do {
      const path = pathOf(
        this.served(resource),
        { namespace },
        { labelSelector, fieldSelector, limit: PAGE_SIZE, continue: next },
      );
      const call = { method: 'GET', path, resource: resource.plural } as const;
      const { items, metadata } = await this.request<{ items: Stored<T>[] | null; metadata: ListMeta }>(call);
      // The items of a built-in kind's list lack apiVersion and kind.
      const type = this.withTypeMeta(resource, {});
      for (const item of items ?? []) Object.assign(item, type);
      yield { items: items ?? [], resourceVersion: metadata.resourceVersion ?? '' };
      next = metadata.continue;
    } while (next);
  }

  create<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T>, options?: WriteOptions): Promise<Stored<T>> {
    const call = { method: 'POST', body: this.withTypeMeta(resource, object) } as const;
    return this.write(resource, { namespace: object.metadata?.namespace }, call, options);
  }

  /** Undefined when the name is taken. */
  async createIfAbsent<T extends KubeObject>(
    resource: Resource<T>,
    object: NoInfer<T>,
    options?: WriteOptions,
  ): Promise<Stored<T> | undefined> {
    try {
      return await this.create(resource, object, options);
    } catch (error) {
      if (hasCode(error, 409) && error.reason === 'AlreadyExists') return undefined;
      throw error;
    }
  }

  /** Fails with 409 if the object carries a resourceVersion that is no longer current. */
  replace<T extends KubeObject>(
    resource: Resource<T>,
    object: NoInfer<T | Stored<T>>,
    options?: WriteOptions,
  ): Promise<Stored<T>> {
    const { namespace, name = '' } = object.metadata ?? {};
    return this.write(
      resource,
      { namespace, name },
      { method: 'PUT', body: this.withTypeMeta(resource, object) },
      options,
    );
  }

  patch<T extends KubeObject>(
    resource: Resource<T>,
    { namespace, name }: Ref,
    patch: object,
    options: PatchOptions = {},
  ): Promise<Stored<T>> {
    const { type = 'merge', force, fieldManager = this.fieldManager } = options;
    const apply = type === 'apply';
    const body = apply ? this.withTypeMeta(resource, patch) : patch;
    const call = { method: 'PATCH', body, contentType: PATCH_TYPES[type] } as const;
    return this.write(resource, { namespace, name: name ?? '' }, call, options, apply ? { fieldManager, force } : {});
  }

  /** A merge or strategic patch that fails with 409 if anyone has written the object since it was read. */
  patchIfUnchanged<T extends KubeObject>(
    resource: Resource<T>,
    { metadata }: Versioned,
    patch: object,
    options?: WriteOptions & { readonly type?: 'merge' | 'strategic' },
  ): Promise<Stored<T>> {
    const withVersion = { ...(patch as KubeObject).metadata, resourceVersion: metadata.resourceVersion };
    return this.patch(resource, metadata, { ...patch, metadata: withVersion }, options);
  }

  /** Replaces the whole status, unless it is the same. Fails with 409 if the object has changed since it was read. */
  async writeStatus<T extends KubeObject & { status?: unknown }>(
    resource: Resource<T>,
    object: NoInfer<Stored<T>>,
    status: NoInfer<T['status']>,
  ): Promise<Stored<T>> {
    if (sameJson((object as { status?: unknown }).status, status)) return object;
    return this.replace(resource, { ...object, status }, { subresource: 'status' });
  }

  /** False when there was no such object. */
  async delete(resource: Resource, { namespace, name }: Ref, options: DeleteOptions = {}): Promise<boolean> {
    const { uid, resourceVersion, dryRun, gracePeriodSeconds, propagationPolicy = 'Background' } = options;
    const preconditions = { uid, resourceVersion };
    const body = { preconditions, gracePeriodSeconds, propagationPolicy, dryRun: dryRun ? ['All'] : undefined };
    const path = pathOf(this.served(resource), { namespace, name: name ?? '' });
    let reply: Status | Stored<KubeObject> | undefined;
    try {
      reply = await this.request({ method: 'DELETE', path, body, resource: resource.plural });
    } catch (error) {
      if (!hasCode(error, 404)) throw error;
    }
    if (dryRun) return reply !== undefined;
    // Some kinds respond with a Status. Others respond with the object, whether it is gone or only terminating.
    const object = reply?.kind === resource.kind ? (reply as Stored<KubeObject>) : undefined;
    const goneUid = object?.metadata.uid ?? (reply as Status | undefined)?.details?.uid ?? uid;
    if (object?.metadata.deletionTimestamp) this.notifyListeners(resource, object);
    else if (goneUid) for (const listener of this.listenersOf(resource)) listener.deleted({ namespace, name }, goneUid);
    return reply !== undefined;
  }

  /** Calls the listener for every write to this kind, until the returned function is called. */
  onWrite(resource: Resource, listener: WriteListener): () => void {
    const listeners = this.listenersOf(resource).add(listener);
    return () => void listeners.delete(listener);
  }

  close(): void {
    this.transport.close();
  }

  private async write<T extends KubeObject>(
    resource: Resource<T>,
    target: ResourcePath,
    call: Pick<ApiRequest, 'method' | 'body' | 'contentType'>,
    { subresource, dryRun, fieldManager, fieldValidation = this.fieldValidation, encode }: WriteOptions = {},
    more?: QueryParams,
  ): Promise<Stored<T>> {
    const query = { dryRun: dryRun ? 'All' : undefined, fieldManager, fieldValidation, ...more };
    const object = await this.request<Stored<T>>({
      ...call,
      encode,
      path: pathOf(this.served(resource), { ...target, subresource }, query),
      resource: subresource ? `${resource.plural}/${subresource}` : resource.plural,
    });
    // `/scale` answers with another kind.
    if (!dryRun && (object as KubeObject).kind === resource.kind) this.notifyListeners(resource, object);
    return object;
  }

  private notifyListeners(resource: Resource, object: Stored<KubeObject>): void {
    const { metadata } = object;
    // Removing the last finalizer, or deleting with no grace, answers with an object that no longer exists.
    const remains = metadata.finalizers?.length || metadata.deletionGracePeriodSeconds || resource.kind === 'Namespace';
    for (const listener of this.listenersOf(resource)) {
      if (metadata.deletionTimestamp && !remains) listener.deleted(metadata, metadata.uid);
      else listener.written(object);
    }
  }

  private withTypeMeta(resource: Resource, object: object): object {
    return { apiVersion: apiVersionOf(this.served(resource)), kind: resource.kind, ...object };
  }

  private listenersOf({ group, version, plural }: Resource): Set<WriteListener> {
    const key = `${group}/${version}/${plural}`;
    const listeners = this.listeners.get(key) ?? new Set();
    this.listeners.set(key, listeners);
    return listeners;
  }
}
