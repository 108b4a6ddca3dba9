import type { ControllerRevision } from 'kubernetes-types/apps/v1';
import type { Event, Node, Pod } from 'kubernetes-types/core/v1';
import type { GameServer } from '../api/game-server';
import type { GameServerSet } from '../api/game-server-set';
import type { Cause } from '../api/kubernetes/conditions';
import type { Stored } from '../api/kubernetes/object';
import type { StatefulSet } from '../api/stateful-set';
import type { Claim } from '../controllers/stateful-set/policy/claims';
import type { ComponentHealth } from './platform';

/** What is known about one server. A missing field makes the explanation shorter, never wrong. */
export interface ServerFacts {
  readonly name: string;
  readonly namespace: string;
  readonly set?: Stored<GameServerSet> | undefined;
  readonly workload?: Stored<StatefulSet> | undefined;
  readonly server?: Stored<GameServer> | undefined;
  /** All of the set's pods, since they share its scaling and update budgets. */
  readonly pods: readonly Stored<Pod>[];
  readonly claims?: readonly Claim[] | undefined;
  readonly revisions?: readonly ControllerRevision[] | undefined;
  readonly node?: Node | undefined;
  /** Warnings about the server's pod and claims. */
  readonly events?: readonly Event[] | undefined;
  readonly platform?: readonly ComponentHealth[] | undefined;
  readonly nowMs: number;
}

/** One thing that a server waits for. The message is a clause, in which "it" is the server. */
export interface WaitReason extends Cause {
  /**
   * `stuck` needs a person to act, `waiting` ends by itself or through the game, and `intended` is what the spec asks
   * for.
   */
  readonly level: 'stuck' | 'waiting' | 'intended';
  readonly remedy?: string | undefined;
  /** When the wait ends at the latest. */
  readonly until?: string;
}

const at =
  (level: WaitReason['level']) =>
  (reason: string, message: string, remedy?: string): WaitReason => ({ level, reason, message, remedy });

export const stuck = at('stuck');
export const waiting = at('waiting');
export const intended = at('intended');
