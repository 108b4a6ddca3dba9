import type { GameServerSetSpec } from '../../api/game-server-set/schema';
import { additionIn } from '../../network/stock';
import type { Network } from '../network';
import { NEEDS_SHARDKIT, type Part } from '../workload/part';
import { PropError, shown } from '../workload/prop-error';

export interface NetworkOptions {
  /** How players reach each server, such as `Network.hostPort()`. @default - only from inside the cluster */
  readonly network?: Network;
}

export const network: Part<NetworkOptions, GameServerSetSpec> = {
  fields: { network: 'network' },
  readsPod: true,
  check({ network }) {
    if (network === undefined || typeof network?._toSpec === 'function') return;
    throw new PropError('network', `must be a Network, such as Network.hostPort(), got ${shown(network)}`);
  },
  spec({ network }, { target }, pod) {
    if (network === undefined) return undefined;
    const spec = network._toSpec(pod.spec?.containers ?? []);
    const addition = target === 'shardkit' ? undefined : additionIn(spec);
    if (addition) throw new PropError('network', `${addition} ${NEEDS_SHARDKIT}`);
    return { network: spec };
  },
};
