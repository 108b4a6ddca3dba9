import { Label } from '../../api/game-server/keys';
import { isActive } from '../../api/kubernetes/pods';
import { Pods, ValidatingWebhooks } from '../../api/kubernetes/resources';
import { EVICTION_WEBHOOK, GAME_MANAGER } from '../../api/platform/game-manager';
import { EVICTABLE_ANNOTATION, isProtected } from '../../api/protection';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';

/**
 * Refuses to evict protected pods, on a cluster where a disruption budget may not. The cache that it returns holds
 * `true` while the API server is told to ask.
 */
export function registerEvictionWebhook(manager: Manager): Cache<boolean> {
  manager.admit(EVICTION_WEBHOOK, async ({ object, namespace }) => {
    const ref = { namespace, name: object.metadata?.name ?? '' };
    // The cache may not have the label of a match that has just begun.
    const refusal = await manager.kubeWithoutLease.get(Pods, ref).then(
      (pod) =>
        pod?.metadata.labels?.[Label.ownerSet] &&
        isProtected(pod) &&
        !pod.metadata.annotations?.[EVICTABLE_ANNOTATION] &&
        isActive(pod) &&
        'is occupied',
      () => 'cannot be read',
    );
    return refusal ? { retryLater: `server ${ref.name} ${refusal}` } : {};
  });
  return manager.watch(ValidatingWebhooks, {
    fieldSelector: `metadata.name=${GAME_MANAGER.admission.configuration}`,
    transform: ({ webhooks = [] }) => webhooks.some(({ name }) => name === EVICTION_WEBHOOK.name),
  });
}
