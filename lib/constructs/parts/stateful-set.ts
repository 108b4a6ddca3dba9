import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { Gate } from '../../api/game-server/keys';
import type { StatefulSetSpec } from '../../api/stateful-set';
import { compact } from '../workload/merge';
import type { Part } from '../workload/part';
import { PropError } from '../workload/prop-error';
import type { Ids } from './game-server-set';
import { type HeadlessServiceOptions, wantsHeadlessService } from './headless-service';
import type { Budget, UpdateOptions } from './updates';

/** Which pods update first. */
export type UpdatePriority =
  /** By the first of these labels that a pod has, the larger trailing number first. */
  | { readonly byLabels: readonly string[] }
  /** By the sum of the weights, 0 to 100 each, whose selector matches; the highest first. */
  | { readonly byWeights: readonly { readonly weight: number; readonly selector: LabelSelector }[] };

export interface OrdinalOptions {
  /**
   * Selects the set's pods, which are given its `matchLabels`. It cannot be changed later.
   *
   * @default - the label `app.kubernetes.io/name` with the set's name
   */
  readonly selector?: LabelSelector;
  /** `OrderedReady` starts and stops pods one by one. It cannot be changed later. @default 'OrderedReady' */
  readonly podManagementPolicy?: 'OrderedReady' | 'Parallel';
  /** The lowest ordinal. @default 0 */
  readonly firstOrdinal?: number;
  /** Ordinals to skip. Others take their place. @default - none */
  readonly reservedOrdinals?: Ids;
  /** Ordinals that are stopped: they count as replicas, nothing replaces them, and their volumes stay. @default - none */
  readonly heldOrdinals?: Ids;
  /** How fast the set grows. @default - no limit */
  readonly scaleStrategy?: {
    /** No more pods are made while this many are unavailable. @default - no limit */
    readonly maxUnavailable?: Budget;
  };
  /** Which pods update first. Needs the `Parallel` policy. @default - the highest ordinal */
  readonly updatePriority?: UpdatePriority;
  /** With `OnPodRollingUpdate`, a larger `storage.size` also grows the existing volumes. @default 'OnDelete' */
  readonly storageUpdate?: 'OnDelete' | 'OnPodRollingUpdate';
  /** Unused revisions to keep. @default 10 */
  readonly revisionHistoryLimit?: number;
}

export function selectorOf(name: string, { selector }: OrdinalOptions): LabelSelector {
  return selector ?? { matchLabels: { 'app.kubernetes.io/name': name } };
}

const UNORDERED = 'updateStrategy.rollingUpdate.unorderedUpdate';
type Props = OrdinalOptions & UpdateOptions & HeadlessServiceOptions;

export const ordinals: Part<Props, StatefulSetSpec, OrdinalOptions> = {
  fields: {
    selector: 'selector',
    podManagementPolicy: 'podManagementPolicy',
    firstOrdinal: 'ordinals.start',
    reservedOrdinals: 'reserveOrdinals',
    heldOrdinals: 'shardkit.heldOrdinals',
    scaleStrategy: 'scaleStrategy',
    'scaleStrategy.maxUnavailable': 'scaleStrategy.maxUnavailable',
    updatePriority: UNORDERED,
    'updatePriority.byLabels': `${UNORDERED}.priorityStrategy.orderPriority`,
    'updatePriority.byWeights': `${UNORDERED}.priorityStrategy.weightPriority`,
    storageUpdate: 'volumeClaimUpdateStrategy.type',
    revisionHistoryLimit: 'revisionHistoryLimit',
  },
  pod({ updateStrategy }, { defaults, selector, verbatim }) {
    if (verbatim) return undefined;
    // With defaults, the readiness gate is added under every update policy, so changing the policy restarts no pod.
    const gated = defaults || (updateStrategy?.podUpdatePolicy ?? 'ReCreate') !== 'ReCreate';
    return {
      metadata: { labels: selector.matchLabels },
      spec: { readinessGates: gated ? [{ conditionType: Gate.inPlaceUpdate }] : undefined },
    };
  },
  spec(props, context) {
    const { firstOrdinal, storageUpdate, heldOrdinals, updatePriority } = props;
    if (updatePriority && props.updateStrategy?.type === 'OnDelete') {
      throw new PropError('updatePriority', 'has no meaning with type OnDelete; remove one of the two');
    }
    return {
      selector: context.selector,
      serviceName: wantsHeadlessService(props, context) ? context.name : undefined,
      podManagementPolicy: props.podManagementPolicy,
      ordinals: compact({ start: firstOrdinal }),
      reserveOrdinals: props.reservedOrdinals,
      scaleStrategy: props.scaleStrategy,
      volumeClaimUpdateStrategy: compact({ type: storageUpdate }),
      revisionHistoryLimit: props.revisionHistoryLimit,
      updateStrategy: updatePriority && {
        rollingUpdate: { unorderedUpdate: { priorityStrategy: priorityOf(updatePriority) } },
      },
      shardkit: compact({ heldOrdinals }),
    } as Partial<StatefulSetSpec>;
  },
};

function priorityOf(priority: UpdatePriority): object {
  return {
    ...('byLabels' in priority && { orderPriority: priority.byLabels.map((orderedKey) => ({ orderedKey })) }),
    ...('byWeights' in priority && {
      weightPriority: priority.byWeights.map(({ weight, selector }) => ({ weight, matchSelector: selector })),
    }),
  };
}
