import type { Cause } from '../../../api/kubernetes/conditions';
import type { ServiceQuality } from '../../../api/game-server-set/schema';
import { type ActionEffect, effectOfVerdict } from './effect';
import type { HandledVerdict } from './record';

const MAINTAINING = 'Maintaining';

interface MaintainingInputs {
  readonly qualities: readonly ServiceQuality[];
  /** The latest verdict of each quality, by its name. */
  readonly verdicts: ReadonlyMap<string, HandledVerdict>;
  /** What the new verdicts set, by their quality's name and in its order. */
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
 * A server stays Maintaining for as long as one quality's verdict asks for that. Another quality's opsState is deferred
 * rather than dropped, because a steady probe never fires again.
 */
export function withMaintainingKept({ qualities, verdicts, effects, present }: MaintainingInputs): MaintainingDecision {
  const askedBy = (name: string): string | undefined => effects.get(name)?.spec.opsState;
  // An opsState that somebody else has set since ends the wait.
  const deferredBy = (name: string): string | undefined =>
    present === MAINTAINING ? verdicts.get(name)?.deferredOpsState : undefined;
  const keeper = qualities.find((quality) => {
    const verdict = verdicts.get(quality.name);
    const isInForce = present === MAINTAINING || askedBy(quality.name) === MAINTAINING;
    return isInForce && verdict && effectOfVerdict(quality, verdict)?.spec.opsState === MAINTAINING;
  });
  if (!keeper) {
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
      message: `service quality ${name} sets ${askedBy(name)} only when ${keeper.name} no longer keeps the server ${MAINTAINING}`,
    })),
  };
}
