import type { GameServerSetSpec } from '../../api/game-server-set';
import { servingContainersOf } from '../../api/kubernetes/pods';
import { shardkitOnlyFeatureIn } from '../../network/openkruisegame-support';
import type { Network } from '../network';
import { NEEDS_SHARDKIT, type Part } from '../workload/part';
import { formatValue, PropError } from '../workload/prop-error';

export interface NetworkOptions {
  /** How players reach each server, such as `Network.hostPort()`. @default - only from inside the cluster */
  readonly network?: Network;
}

export const network: Part<NetworkOptions, GameServerSetSpec> = {
  fields: { network: 'network' },
  check({ network }) {
    if (network === undefined || typeof network?._toSpec === 'function') return;
    throw new PropError('network', `must be a Network, such as Network.hostPort(), got ${formatValue(network)}`);
  },
  spec({ network }, { target }, pod) {
    if (network === undefined) return undefined;
    try {
      const spec = network._toSpec(servingContainersOf(pod.spec));
      const addition = target === 'shardkit' ? undefined : shardkitOnlyFeatureIn(spec);
      return addition ? new PropError('network', `${addition} ${NEEDS_SHARDKIT}`) : { network: spec };
    } catch (error) {
      // The network may name a port or a container that has not been added yet.
      return error as Error;
    }
  },
};
