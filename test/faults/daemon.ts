import { Pods } from '../../lib/api/kubernetes/resources';
import { confirmationFor } from '../support/counts';
import type { FaultEnvironment } from './environment';
import { isLive, nameOf, PLAYERS, playersOn, setOf } from './fields';
import { COUNTED } from './sets';

/** One round of a mock daemon that counts players only for a new pod, or when a count is requested. */
export async function countPlayers({ scope, observer, daemon }: FaultEnvironment) {
  if (daemon.isDown) return;
  for (const pod of observer.all('Pod').filter((one) => setOf(one) === COUNTED && isLive(one))) {
    const { resourceVersion, annotations } = pod.metadata;
    const answer = confirmationFor(pod)?.metadata.annotations;
    if (!answer && annotations[PLAYERS]) continue;
    const count = { [PLAYERS]: JSON.stringify({ count: playersOn(pod) }), ...answer };
    await scope.patch(Pods, nameOf(pod), { metadata: { resourceVersion, annotations: count } }).catch(() => {});
  }
}
