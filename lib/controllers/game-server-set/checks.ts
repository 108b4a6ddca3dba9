import { type Fault, formatFault, under } from '../../api/fault';
import { type GameServerSet, GameServerSets } from '../../api/kinds/game-server-set';
import { isProbingFault } from '../../api/rules/service-qualities';
import { newFaults, refusalsOf, storedFaultsOf } from '../../api/validate';
import type { NetworkProviderName } from '../../network/config';
import { networkFindings } from '../../network/network-spec';
import type { Reviewer } from '../../runtime/webhook/review';

type Providers = readonly NetworkProviderName[];

export interface Findings {
  readonly faults: Fault[];
  readonly warnings: string[];
}

function networkFaultsOf({ spec }: GameServerSet, providers: Providers): Findings {
  const { errors, warnings } = networkFindings(spec.network, spec.gameServerTemplate, providers);
  const path = ['spec', 'network'];
  return { faults: under(path, errors), warnings: under(path, warnings).map(formatFault) };
}

/** The webhook fails open, so the controller checks each set again. */
export function check(set: GameServerSet, providers: Providers): Findings {
  // A bad probe stops only itself, and shows in the Probing condition.
  const faults = storedFaultsOf(GameServerSets, set).filter((fault) => !isProbingFault(fault));
  return faults.length > 0 ? { faults, warnings: [] } : networkFaultsOf(set, providers);
}

export function review(providers: Providers): Reviewer<GameServerSet> {
  return ({ object, before }) => {
    const refusals = refusalsOf(GameServerSets, object, before);
    if (refusals.length > 0) return { faults: refusals };
    const { faults, warnings } = networkFaultsOf(object, providers);
    return { faults: before ? newFaults(faults, networkFaultsOf(before, providers).faults) : faults, warnings };
  };
}
