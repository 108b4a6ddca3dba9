import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { GameServerSets } from '../../lib/api/game-server-set';
import { KINDS } from '../../lib/api/kinds';
import type { Ref, Resource } from '../../lib/api/kubernetes/object';
import { Events, Namespaces, Nodes, Pods, Services } from '../../lib/api/kubernetes/resources';
import { api, type PatchOptions, type Query, tolerate } from './api';
import { cluster } from './cluster-facts';
import { attempt, kubectl, type RunOptions } from './commands';
import { mirror } from './mirror';
import { addSimulatedNodes } from './nodes';
import type { SimulatedNodeOptions } from './stand-ins/simulation';

/** Making a folder is atomic, so runs that share a cluster never get the same number. */
function claimNumber() {
  const root = join(cluster.dir, 'scopes');
  mkdirSync(root, { recursive: true });
  for (let number = 0; ; number++) {
    const dir = join(root, String(number));
    try {
      mkdirSync(dir);
      return { number, dir };
    } catch (error) {
      if (!existsSync(dir)) throw error;
    }
  }
}

/** A namespace of one test file's own, with the API confined to it. */
export class TestNamespace {
  readonly namespace: string;
  /** For the file's scratch data. It goes with the cluster. */
  readonly dir: string;
  /** The name of its own pool of simulated nodes, which `addNodes` fills. */
  readonly pool: string;
  protected readonly number: number;
  private readonly undo: (() => unknown)[] = [];

  constructor(name: string) {
    ({ number: this.number, dir: this.dir } = claimNumber());
    this.namespace = this.pool = `${name}-${this.number}`;
  }

  async open() {
    await this.createNamespace();
  }

  async createNamespace() {
    await this.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: this.namespace } });
    // Pods are refused until the account exists, and the controller that would make it may be busy.
    await api.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: this.ref('default') });
  }

  ref = (name: string): Ref => ({ namespace: this.namespace, name });
  /** Throws when the object is missing, which suits `eventually`. */
  get = (kind: Resource, name: string) => api.get(kind, this.ref(name));
  find = (kind: Resource, name: string) => api.find(kind, this.ref(name));
  list = (kind: Resource, labelSelector?: string) => api.list(kind, { namespace: this.namespace, labelSelector });
  patch = (kind: Resource, name: string, body: unknown, options?: PatchOptions) =>
    api.patch(kind, this.ref(name), body, options);
  delete = (kind: Resource, name: string, query?: Query) => api.delete(kind, this.ref(name), query);
  kubectl = (args: readonly string[], options?: RunOptions) => kubectl(['-n', this.namespace, ...args], options);

  /** Sorted, with numbers in their natural order. */
  names = async (kind: Resource, labelSelector?: string): Promise<string[]> => {
    const names = (await this.list(kind, labelSelector)).map(({ metadata }) => metadata.name);
    return names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  };

  /** A forced server-side apply, by default into this namespace. A cluster-wide object is deleted at the end. */
  apply = async (manifest: any, query?: Query) => {
    const kind = await api.resourceOf(manifest);
    const metadata = { ...(kind.namespaced && { namespace: this.namespace }), ...manifest.metadata };
    if (!kind.namespaced) this.atEnd(() => api.delete(kind, metadata));
    return api.apply({ ...manifest, metadata }, query);
  };

  /** Sets one of the `simulate` annotations on a pod or node, or clears it. */
  steer = (kind: Resource, name: string, annotation: string, on = true) =>
    this.patch(kind, name, { metadata: { annotations: { [annotation]: on ? 'true' : null } } });

  /** Asks for a pod's eviction, as a drain does. A disruption budget's refusal is an `ApiError` with code 429. */
  evict = (name: string) => {
    const body = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: this.ref(name) };
    return api.request('POST', `/api/v1/namespaces/${this.namespace}/pods/${name}/eviction`, { body });
  };

  /** Calls `onChange` with every version of every object, until the file ends. */
  watch = async (kind: Resource, onChange?: (object: any, gone: boolean) => void, labelSelector?: string) => {
    const watch = await mirror(kind, { namespace: this.namespace, labelSelector }, onChange);
    this.atEnd(watch.stop);
    return watch;
  };

  /** Simulated nodes that the file may cordon, taint or lose. Pods get there with `pool: scope.pool`. */
  addNodes = async (count: number, { pool = this.pool, ...options }: SimulatedNodeOptions = {}) => {
    const names = await addSimulatedNodes(pool, count, options);
    for (const name of names) this.atEnd(() => api.delete(Nodes, { name }));
    return names;
  };

  /** Steps run last to first. */
  atEnd(step: () => unknown) {
    this.undo.push(step);
  }

  /** What a person would look at first. */
  async report() {
    const { stdout } = await attempt('kubectl', ['-n', this.namespace, 'get', 'gss,asts,gs,pods', '-o', 'wide']);
    const warnings = await api.list(Events, { namespace: this.namespace, fieldSelector: 'type=Warning' });
    const lines = warnings
      .slice(-10)
      .map(({ involvedObject, reason, message }) => `${involvedObject.name}: ${reason}: ${message}`);
    return [`--- namespace ${this.namespace}`, ...stdout.split('\n').slice(0, 50), ...lines].join('\n');
  }

  async close() {
    // Deleting the namespace first keeps a controller that still runs from replacing the pods.
    await api.delete(Namespaces, { name: this.namespace }).catch(tolerate(409));
    // Whoever would release these finalizers may have been stopped.
    for (const kind of [Pods, Services, ...KINDS.filter(({ namespaced }) => namespaced)]) {
      for (const { metadata } of (await this.list(kind).catch(tolerate(404))) ?? []) {
        const release = { metadata: { finalizers: null } };
        // Until a set is being deleted, a manager that runs would put its finalizer back.
        if (kind === GameServerSets) await this.delete(kind, metadata.name);
        if (metadata.finalizers || kind === GameServerSets)
          await this.patch(kind, metadata.name, release).catch(tolerate(404));
      }
    }
    await api.request('DELETE', `/api/v1/namespaces/${this.namespace}/pods`, { query: { gracePeriodSeconds: '0' } });
    for (const step of this.undo.splice(0).reverse()) await Promise.resolve(step()).catch(tolerate(409));
  }
}
