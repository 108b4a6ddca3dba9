import type { Pod } from 'kubernetes-types/core/v1';
import type { NetworkSpec } from '../api/game-server-set';
import { Annotation, Label } from '../api/game-server/keys';
import { idOf } from '../api/kubernetes/names';
import { BoundedMap } from '../support/bounded-map';
import { parsedJson } from '../support/json';
import type { NetworkProviderName } from './config';
import { type ParsedNetwork, readNetwork } from './network-spec';
import type { ProviderServer } from './provider';
import type { NetworkProblems } from './settings/parse';

export function serverOf(pod: Pod): ProviderServer {
  const { name = '', namespace = '', labels = {} } = pod.metadata ?? {};
  const set = labels[Label.ownerSet] ?? '';
  return { name, namespace, set, id: idOf(set, name) ?? 0, pod, disabled: labels[Label.networkDisabled] === 'true' };
}

const MAX_CACHED = 1000;

/** Parses network blocks and caches the results, because all pods of a set have the same block. */
export class NetworkReader {
  private readonly read = new BoundedMap<ParsedNetwork | NetworkProblems>(MAX_CACHED);

  constructor(private readonly enabled: readonly NetworkProviderName[]) {}

  /** A server uses its own pod's annotations, which lag behind the set's spec during a rollout. */
  ofPod({ metadata }: Pod): ParsedNetwork | NetworkProblems | undefined {
    const type = metadata?.annotations?.[Annotation.networkType];
    return type ? this.ofText(type, metadata?.annotations?.[Annotation.networkConf] || 'null') : undefined;
  }

  ofSpec(network: NetworkSpec | undefined): ParsedNetwork | NetworkProblems | undefined {
    return network && this.ofText(network.networkType, JSON.stringify(network.networkConf ?? null));
  }

  private ofText(networkType: string, conf: string): ParsedNetwork | NetworkProblems {
    const key = `${networkType} ${conf}`;
    let network = this.read.get(key);
    if (!network) {
      const networkConf = parsedJson(conf);
      network =
        networkConf === null || isConf(networkConf)
          ? readNetwork({ networkType, networkConf: networkConf ?? undefined }, undefined, this.enabled)
          : { errors: [{ path: ['networkConf'], message: 'must be a JSON list of names and values' }], warnings: [] };
      this.read.set(key, network);
    }
    return network;
  }
}

function isConf(value: unknown): value is NetworkSpec['networkConf'] {
  const isEntry = (entry: unknown): boolean =>
    typeof entry === 'object' && entry !== null && Object.values(entry).every((field) => typeof field === 'string');
  return Array.isArray(value) && value.every(isEntry);
}
