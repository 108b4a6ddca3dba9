import type { ServiceQuality } from '../../../api/game-server-set';
import type { Cause } from '../../../api/kubernetes/conditions';
import { type ActionEffect, effectOfVerdict } from './effect';
import type { HandledVerdict } from './record';

const MAINTAINING = 'Maintaining';

interface MaintainingInputs {
  readonly qualities: readonly ServiceQuality[];
  /** The latest verdict of each quality, by its name. */
  readonly verdicts: ReadonlyMap<string, HandledVerdict>;
  /** The effects of the new verdicts, by quality name, in the order of the qualities. */
  readonly effects: ReadonlyMap<string, ActionEffect>;
  /** The server's opsState. */
  readonly present: string | undefined;
}

interface MaintainingDecision {
  /** Replaces the opsState that the effects ask for. */
  readonly opsState: string | undefined;
  readonly verdicts: HandledVerdict[];
  readonly notes: Cause[];
}

/**
 * Keeps a server in Maintaining while any quality's verdict asks for it. Another quality's opsState is deferred rather
 * than dropped, because a verdict that does not change never runs its actions again.
 */
export function withMaintainingKept({ qualities, verdicts, effects, present }: MaintainingInputs): MaintainingDecision {
  const askedBy = (name: string): string | undefined => effects.get(name)?.spec.opsState;
  // A deferred opsState is dropped once somebody else has taken the server out of Maintaining.
  const deferredBy = (name: string): string | undefined =>
    present === MAINTAINING ? verdicts.get(name)?.deferredOpsState : undefined;
  const blocker = qualities.find((quality) => {
    const verdict = verdicts.get(quality.name);
    const isInForce = present === MAINTAINING || askedBy(quality.name) === MAINTAINING;
    return isInForce && verdict && effectOfVerdict(quality, verdict)?.spec.opsState === MAINTAINING;
  });
  if (!blocker) {
    const opsState = qualities.flatMap(({ name }) => deferredBy(name) ?? []).at(-1);
    return {
      opsState,
      verdicts: [...verdicts.values()].map((one) => ({ ...one, deferredOpsState: undefined })),
      notes: [],
    };
  }
  const overruled = [...effects.keys()].filter((name) => (askedBy(name) ?? MAINTAINING) !== MAINTAINING);
  return {
    opsState: MAINTAINING,
    verdicts: [...verdicts.values()].map((one) => ({
      ...one,
      deferredOpsState: overruled.includes(one.name) ? askedBy(one.name) : deferredBy(one.name),
    })),
    notes: overruled.map((name) => ({
      reason: 'OpsStateKept',
      message: `service quality ${name} sets ${askedBy(name)} only when ${blocker.name} no longer keeps the server ${MAINTAINING}`,
    })),
  };
}
