// The states that an allocation goes through. Each table maps a state, and the event that its step ended with, to the
// next state. A state without a row is final. A step that throws ends with `error`, which leads to `Failed` unless its
// row says otherwise. The steps, which do the I/O, are in ../steps.ts.
import type { Pod } from 'kubernetes-types/core/v1';
import { allocationOn } from '../../../api/allocation';
import type { GameServer } from '../../../api/game-server';
import { canHost } from './idle';

/** Allocates a server that the cache shows as idle. `Lost` means that the request should try another one. */
export const NEW_ALLOCATION = {
  ProtectingSet: { done: 'WritingServer' },
  WritingServer: { written: 'Securing', unconfirmed: 'VerifyingWrite' },
  VerifyingWrite: { written: 'Securing', conflict: 'Lost' },
  Securing: { Secured: 'CheckingCaller', NotSecured: 'RollingBack', error: 'RollingBackAfterError' },
  CheckingCaller: { reachable: 'Allocated', gone: 'RollingBack' },
  RollingBack: { done: 'Lost', error: 'RollingBackAfterError' },
  RollingBackAfterError: { done: 'Failed' },
} as const;

/**
 * Takes up the allocation of an earlier request with the same key. `Ended` means that it is over, and `Changed` that
 * the server has to be read again.
 */
export const REPEATED_REQUEST = {
  Inspecting: { complete: 'RecordingRepeat', unverifiable: 'SecuringAgain', unfinished: 'Finishing', ended: 'Ended' },
  // A record that names no pod does not show whether it was returned to a caller, so it is kept in either case.
  SecuringAgain: { Secured: 'RecordingRepeat', NotSecured: 'RecordingRepeat' },
  Finishing: { Secured: 'RecordingRepeat', NotSecured: 'Reinspecting' },
  // The first request may still be running, and may have finished the allocation meanwhile.
  Reinspecting: { unfinished: 'Releasing', complete: 'Changed', ended: 'Changed' },
  Releasing: { done: 'Ended', conflict: 'Changed' },
  RecordingRepeat: { done: 'Allocated', superseded: 'Changed' },
} as const;

/**
 * Makes sure that nothing chose the server for removal while it still looked idle. This runs inside the states
 * `Securing`, `SecuringAgain` and `Finishing`, and its final state is their event.
 */
export const SECURING = {
  AwaitingScaleDown: { cacheSuffices: 'ReadingCachedPod', cacheMayBeStale: 'ReadingLivePod', timedOut: 'NotSecured' },
  ReadingCachedPod: { done: 'CheckingPod' },
  ReadingLivePod: { done: 'CheckingPod' },
  CheckingPod: { needsMark: 'MarkingPod', needsNoMark: 'Secured', unusable: 'NotSecured' },
  MarkingPod: { marked: 'Secured', scaledAway: 'NotSecured', conflict: 'ReadingLivePod' },
} as const;

export type TransitionTable = Readonly<Record<string, Readonly<Record<string, string>>>>;

/** The next state. An event that the state's row does not list leads to `Failed`. */
export function transition(table: TransitionTable, state: string, event: string): string {
  return table[state]?.[event] ?? 'Failed';
}

/** How often a conditional write is tried while it conflicts. */
export const MAX_WRITE_ATTEMPTS = 10;

export interface PodCheck {
  readonly server: GameServer;
  readonly pod: Pod | undefined;
  readonly hasProtection: boolean;
  /** Whether the set still wants the server's id. */
  readonly isKept: boolean;
  /** How many writes to the pod have conflicted so far. */
  readonly conflicts: number;
}

/** The event of the state `CheckingPod`. */
export function checkPod({
  server,
  pod,
  hasProtection,
  isKept,
  conflicts,
}: PodCheck): keyof typeof SECURING.CheckingPod {
  if (!isKept || !canHost(pod, server)) return 'unusable';
  const allocatedUid = allocationOn(server)?.pod;
  if (!hasProtection && allocatedUid === undefined) return 'needsNoMark';
  // If the pod was replaced, the server's address is still that of the old one.
  const isReplaced = allocatedUid !== undefined && allocatedUid !== pod.metadata?.uid;
  return isReplaced || conflicts >= MAX_WRITE_ATTEMPTS ? 'unusable' : 'needsMark';
}
