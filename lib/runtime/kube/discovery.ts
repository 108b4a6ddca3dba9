import type { APIResourceList } from 'kubernetes-types/meta/v1';
import { apiVersionOf } from '../../api/kubernetes/object';
import {
  BESIDE_OPENKRUISE,
  type InstallMode,
  installMode,
  servedIn,
  STANDALONE,
} from '../../api/platform/install-mode';
import { StatefulSets } from '../../api/stateful-set';
import type { Kube } from './client';
import { hasCode } from './error';

/** How the cluster's platform is installed. Any authenticated user may read this. */
export async function discoverMode(kube: Kube, { retry = true } = {}): Promise<InstallMode> {
  try {
    const path = `/apis/${apiVersionOf(servedIn(BESIDE_OPENKRUISE, StatefulSets))}`;
    const { resources } = await kube.request<Partial<APIResourceList>>({ method: 'GET', path, retry });
    return installMode(resources?.some(({ name }) => name === StatefulSets.plural));
  } catch (error) {
    if (hasCode(error, 403, 404)) return STANDALONE;
    throw error;
  }
}
