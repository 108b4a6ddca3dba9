import type { ConfigMap } from 'kubernetes-types/core/v1';
import { ALLOCATOR } from '../../api/allocation';
import { GameServerSets } from '../../api/game-server-set';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { ConfigMaps } from '../../api/kubernetes/resources';
import type { Cache } from '../../runtime/cache/watcher';
import { hasCode } from '../../runtime/kube/error';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { sameJson } from '../../support/equality';

/**
 * Publishes a ConfigMap with the allocator's CA in every namespace that has a set. The copy in the manager's own
 * namespace also gives standby replicas the leader's address.
 */
export class ConfigMapPublisher {
  private readonly configMaps: Cache<Stored<ConfigMap>>;
  private readonly ownConfigMaps: Cache<Stored<ConfigMap>>;
  private readonly enqueueAll: () => void;
  private published: { readonly ca: string; readonly address: string } | undefined;

  constructor(private readonly manager: Manager) {
    const { kube, ownNamespace } = manager;
    const name = ALLOCATOR.configMap;
    const fieldSelector = `metadata.name=${name}`;
    this.configMaps = manager.watch(ConfigMaps, { fieldSelector });
    this.ownConfigMaps = manager.namespace
      ? manager.watch(ConfigMaps, { fieldSelector, namespace: ownNamespace })
      : this.configMaps;
    const sets = manager.watch(GameServerSets);
    const setsIn = sets.index(({ metadata }) => metadata.namespace);

    const reconcile = async (namespace: string): Promise<Next> => {
      const isOwn = namespace === ownNamespace;
      const found = (isOwn ? this.ownConfigMaps : this.configMaps).get(keyOf({ namespace, name }));
      const data = this.published && { 'ca.crt': this.published.ca, ...(isOwn && { leader: this.published.address }) };
      if (!isOwn && setsIn.count(namespace) === 0) {
        if (found) await kube.delete(ConfigMaps, found.metadata, found.metadata);
      } else if (data && !sameJson(data, found?.data)) {
        // Server-side apply, because RBAC can limit a patch to one resource name but cannot limit a create.
        await kube
          .patch(ConfigMaps, { namespace, name }, { metadata: { name }, data }, { type: 'apply', force: true })
          .catch((error: unknown) => {
            if (!(hasCode(error, 403) && error.details?.causes?.[0]?.reason === 'NamespaceTerminating')) throw error;
          });
      }
      return { on: 'change' };
    };
    const namespaceOf = ({ metadata }: Stored<object>): string | undefined => metadata.namespace;
    const queue = manager
      .control({ name: 'allocator-publication', reconcile })
      .watches(this.configMaps, namespaceOf)
      .watches(sets, namespaceOf, { when: (now, before) => !now || !before });
    if (this.ownConfigMaps !== this.configMaps) queue.watches(this.ownConfigMaps, namespaceOf);
    this.enqueueAll = () => [ownNamespace, ...setsIn.keys()].forEach((namespace) => queue.add(namespace));
  }

  /** `address` is this replica's. It is published only while the replica leads. */
  publish(ca: string, address: string): void {
    this.published = { ca, address };
    this.enqueueAll();
  }

  get leader(): string | undefined {
    return this.ownConfigMaps.get(keyOf({ namespace: this.manager.ownNamespace, name: ALLOCATOR.configMap }))?.data
      ?.leader;
  }
}
