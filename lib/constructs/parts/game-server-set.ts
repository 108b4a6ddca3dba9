import type { GameServerSetSpec } from '../../api/game-server-set';
import { compact } from '../workload/merge';
import type { Part } from '../workload/part';
import type { Budget } from './updates';

/** Ids, and ranges such as `'12-19'` that include both ends. */
export type Ids = readonly (number | `${number}-${number}`)[];

export interface ScalingOptions {
  /** Ids that must not run. Others take their place. @default - none */
  readonly reservedIds?: Ids;
  /** Ids that are stopped: they count as replicas, nothing replaces them, and their volumes stay. @default - none */
  readonly heldIds?: Ids;
  /** How the set grows and shrinks. @default - all at once, reusing ids */
  readonly scaleStrategy?: {
    /** With `ReserveIds`, a removed id is never used again: the manager adds it to the reserved ones. @default 'General' */
    readonly scaleDown?: 'General' | 'ReserveIds';
    /** No more servers are started while this many are unavailable. @default - no limit */
    readonly maxUnavailable?: Budget;
  };
  /**
   * What the opsState `Kill` does. `Shrink` removes the server and lowers `replicas` in the cluster, which the next
   * apply of a declared number would undo. `Replace` starts a fresh server with the same id.
   *
   * @default - 'Replace' when `replicas` is given, otherwise 'Shrink'
   */
  readonly onKill?: 'Shrink' | 'Replace';
  /**
   * With `Cascade` a GameServer, and so its opsState and overrides, is deleted with its pod. With `Delete` it stays until its
   * id is scaled away.
   *
   * @default 'Cascade'
   */
  readonly reclaimPolicy?: 'Cascade' | 'Delete';
}

export const scaling: Part<ScalingOptions & { replicas?: number }, GameServerSetSpec, ScalingOptions> = {
  fields: {
    reservedIds: 'reserveGameServerIds',
    heldIds: 'shardkit.heldIds',
    scaleStrategy: 'scaleStrategy',
    'scaleStrategy.scaleDown': 'scaleStrategy.scaleDownStrategyType',
    'scaleStrategy.maxUnavailable': 'scaleStrategy.maxUnavailable',
    onKill: 'shardkit.onKill',
    reclaimPolicy: 'gameServerTemplate.reclaimPolicy',
  },
  spec({ replicas, reservedIds, heldIds, scaleStrategy, onKill, reclaimPolicy }, { target, defaults }) {
    const declared = replicas !== undefined && defaults && target === 'shardkit';
    return {
      reserveGameServerIds: reservedIds as (number | string)[] | undefined,
      scaleStrategy: scaleStrategy && {
        scaleDownStrategyType: scaleStrategy.scaleDown,
        maxUnavailable: scaleStrategy.maxUnavailable,
      },
      gameServerTemplate: compact({ reclaimPolicy }),
      shardkit: compact({
        onKill: onKill ?? (declared ? 'Replace' : undefined),
        heldIds: heldIds as (number | string)[] | undefined,
      }),
    };
  },
};
