import type { ObjectWrite } from '../../network/objects';
import { type NetworkPending, stuck } from '../../network/provider';
import type { Kube } from '../../runtime/kube/client';
import { hasCode } from '../../runtime/kube/error';

/** Sends the writes in order. Stops at the first one that the API server refuses, and throws transient errors. */
export async function applyWrites(kube: Kube, writes: readonly ObjectWrite[]): Promise<NetworkPending | undefined> {
  for (const write of writes) {
    try {
      if (write.verb === 'create') await kube.create(write.resource, write.object);
      else if (write.verb === 'patch') await kube.patchIfUnchanged(write.resource, write.object, write.patch);
      else await kube.delete(write.resource, write.object.metadata, { uid: write.object.metadata.uid });
    } catch (error) {
      // The object was deleted, and the cache has not seen that yet.
      if (write.verb === 'patch' && hasCode(error, 404)) continue;
      const refusal = refusalIn(error, `${write.resource.kind} ${write.object.metadata?.name}`);
      if (!refusal) throw error;
      return refusal;
    }
  }
  return undefined;
}

function refusalIn(error: unknown, what: string): NetworkPending | undefined {
  if (hasCode(error, 500) && error.message.includes('range is full')) {
    const flag = /nodePort/i.test(error.message) ? '--service-node-port-range' : '--service-cluster-ip-range';
    return stuck('PortsExhausted', `${what} cannot be made (${error.message}); widen the API server's ${flag}`);
  }
  return hasCode(error, 400, 403, 422)
    ? stuck('Refused', `the API server refuses ${what}: ${error.message}`)
    : undefined;
}
