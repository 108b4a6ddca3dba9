import type { Pod } from 'kubernetes-types/core/v1';
import * as z from 'zod';
import type { GameServer, GameServerStatus } from '../../../api/game-server';
import type { ServiceQuality } from '../../../api/game-server-set';
import { findCondition } from '../../../api/kubernetes/conditions';
import type { Stored } from '../../../api/kubernetes/object';
import { parsedAs } from '../../../support/json';
import { conditionTypeOf } from './marker';

/** The annotation on a GameServer that lists the handled verdicts. It is written in the same patch as their actions. */
export const VERDICTS_ANNOTATION = 'shardkit.dev/verdicts';

const handled = z.object({
  name: z.string(),
  status: z.string(),
  result: z.string(),
  probeTime: z.string().optional(),
  transitionTime: z.string().optional(),
  actionTime: z.string().optional(),
  /** OpenKruiseGame handled this verdict, and our daemon has not reached one of its own yet. */
  inherited: z.boolean().optional(),
  /** The opsState to set once no other quality keeps the server in Maintaining. */
  deferredOpsState: z.string().optional(),
});

const verdictRecord = z.object({
  podUid: z.string(),
  /** The pod's resourceVersion when the verdicts were read. */
  podVersion: z.string(),
  /** The server's generation after the last action that set its opsState. */
  opsStateGeneration: z.number().optional(),
  verdicts: z.array(handled),
});

export type HandledVerdict = z.infer<typeof handled>;
export type VerdictRecord = z.infer<typeof verdictRecord>;

/** Returns undefined if the record is about an earlier pod. */
export function recordOn({ metadata }: GameServer, pod: Stored<Pod>): VerdictRecord | undefined {
  const record = parsedAs(verdictRecord, metadata?.annotations?.[VERDICTS_ANNOTATION]);
  return record?.podUid === pod.metadata.uid ? record : undefined;
}

export function qualityConditionsOf(
  qualities: readonly ServiceQuality[],
  server: GameServer,
  pod: Stored<Pod> | undefined,
): GameServerStatus['serviceQualitiesConditions'] {
  if (qualities.length === 0) return undefined;
  const record = pod && recordOn(server, pod);
  return qualities.map(({ name }) => {
    const verdict = record?.verdicts.find((entry) => entry.name === name);
    const { probeTime, actionTime } = verdict ?? {};
    if (findCondition(pod?.status?.conditions, conditionTypeOf({ name }))?.status === 'Unknown') {
      return { name, status: 'Unknown', lastActionTransitionTime: actionTime };
    }
    return {
      name,
      status: verdict?.status,
      result: verdict?.result || undefined,
      lastProbeTime: probeTime,
      lastActionTransitionTime: actionTime,
      lastTransitionTime: (actionTime ?? '') > (probeTime ?? '') ? actionTime : probeTime,
    };
  });
}
