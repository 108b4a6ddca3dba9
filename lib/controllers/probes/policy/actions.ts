import type { Pod, PodCondition } from 'kubernetes-types/core/v1';
import type { ManagedFieldsEntry } from 'kubernetes-types/meta/v1';
import type { GameServer, GameServerSpec } from '../../../api/game-server';
import type { ServiceQuality } from '../../../api/game-server-set';
import { type Cause, findCondition, timestamp } from '../../../api/kubernetes/conditions';
import type { Stored } from '../../../api/kubernetes/object';
import { isActive } from '../../../api/kubernetes/pods';
import { GAME_MANAGER } from '../../../api/platform/game-manager';
import { verdictReason } from '../../../api/probes/annotations';
import { type ActionEffect, effectOfVerdict, mergeEffects } from './effect';
import { withMaintainingKept } from './maintaining';
import { conditionTypeOf } from './marker';
import { type HandledVerdict, recordOn, type VerdictRecord, VERDICTS_ANNOTATION } from './record';

export interface ActionInputs {
  readonly qualities: readonly ServiceQuality[];
  /** Must include managedFields if the plan will be applied, because they record when opsState was set. */
  readonly server: Stored<GameServer>;
  readonly pod: Stored<Pod>;
  readonly nowMs: number;
}

export interface QualityActionPlan {
  /**
   * The changed fields and the verdict record. It must be written with the server's resourceVersion as a precondition.
   */
  readonly patch: { spec: GameServerSpec; metadata: Pick<ActionEffect, 'labels' | 'annotations'> };
  /** Whether an action asked for a different opsState, even if the plan does not set it. */
  readonly contestsOpsState: boolean;
  readonly warnings: readonly Cause[];
  readonly notes: readonly Cause[];
}

/** Clocks of the API server and a node are trusted to agree within this. */
const CLOCK_SKEW_MS = 2000;

/** Plans the actions for verdicts that have not been handled yet. Returns undefined if there are none. */
export function planActions({ qualities, server, pod, nowMs }: ActionInputs): QualityActionPlan | undefined {
  const record = recordOn(server, pod);
  // A new leader's cache may still hold a pod from before its predecessor's last action.
  if (!isActive(pod) || Number(pod.metadata.resourceVersion) < Number(record?.podVersion)) return undefined;

  const verdicts = new Map(record?.verdicts.map((verdict) => [verdict.name, verdict]));
  const effects = new Map<string, ActionEffect>();
  const notes: Cause[] = [];
  let [anyNew, contestsOpsState] = [false, false];
  for (const quality of qualities) {
    const condition = findCondition(pod.status?.conditions, conditionTypeOf(quality));
    const before = verdicts.get(quality.name);
    const verdict = condition && verdictOf(quality.name, condition);
    if (!verdict || isSame(verdict, before)) continue;
    const isInherited = isSameAsInherited(quality, verdict, before);
    // This repeats a verdict that OpenKruiseGame handled. Record it only when it comes from our own daemon.
    if (isInherited && !condition.reason?.startsWith(verdictReason(undefined))) continue;
    anyNew = true;
    const firedAt = quality.permanent ? before?.actionTime : undefined;
    const effect = firedAt || isInherited ? undefined : effectOfVerdict(quality, verdict);
    const actionTime = effect ? timestamp(nowMs) : isInherited ? before?.actionTime : firedAt;
    verdicts.set(quality.name, { ...verdict, actionTime });
    if (!effect) continue;
    const { opsState } = effect.spec;
    if (opsState !== undefined && opsState !== server.spec.opsState) {
      contestsOpsState = true;
      if (isOpsStateNewer(server, condition, record)) {
        delete effect.spec.opsState;
        const message = `service quality ${quality.name} did not set ${opsState}: ${server.spec.opsState} came after its verdict`;
        notes.push({ reason: 'OpsStateKept', message });
      }
    }
    effects.set(quality.name, effect);
  }
  if (!anyNew) return undefined;

  const effect = mergeEffects([...effects.values()]);
  const decision = withMaintainingKept({ qualities, verdicts, effects, present: server.spec.opsState });
  if (decision.opsState !== undefined) effect.spec.opsState = decision.opsState;
  const spec = changedIn(effect.spec, server.spec);
  const { generation = 1, labels, annotations } = server.metadata;
  const setByAction = spec.opsState !== undefined || record?.opsStateGeneration === generation;
  const next: VerdictRecord = {
    podUid: pod.metadata.uid,
    podVersion: pod.metadata.resourceVersion,
    opsStateGeneration: setByAction ? generation + Math.min(1, Object.keys(spec).length) : undefined,
    verdicts: decision.verdicts,
  };
  const metadata = {
    labels: changedIn(effect.labels, labels),
    annotations: { ...changedIn(effect.annotations, annotations), [VERDICTS_ANNOTATION]: JSON.stringify(next) },
  };
  return {
    patch: { spec, metadata },
    contestsOpsState,
    warnings: effect.warnings,
    notes: [...notes, ...decision.notes],
  };
}

function verdictOf(name: string, condition: PodCondition): HandledVerdict | undefined {
  const { status, message = '', lastProbeTime, lastTransitionTime } = condition;
  if (status !== 'True' && status !== 'False') return undefined;
  const result = message.replace(/[|\n]/g, '');
  return {
    name,
    status,
    result,
    probeTime: lastProbeTime ?? undefined,
    transitionTime: lastTransitionTime ?? undefined,
  };
}

/** The transition time distinguishes a restarted container's new verdict from an equal earlier one. */
function isSame(a: HandledVerdict, b: HandledVerdict | undefined): boolean {
  return a.status === b?.status && a.result === b.result && a.transitionTime === b.transitionTime;
}

/** Compares the result only for exec probes, because OpenKruise's daemon words connection errors differently. */
function isSameAsInherited({ exec }: ServiceQuality, a: HandledVerdict, b: HandledVerdict | undefined): boolean {
  return !!b?.inherited && a.status === b.status && (!exec || a.result === b.result);
}

/** Whether somebody other than an action set the opsState after the probe behind this verdict began. */
function isOpsStateNewer(server: Stored<GameServer>, verdict: PodCondition, record?: VerdictRecord): boolean {
  const { generation = 1, managedFields = [] } = server.metadata;
  if (generation === 1 || generation === record?.opsStateGeneration) return false;

  // A managedFields entry has the time of its manager's last change to any field, so opsState is at least that old.
  const owners = managedFields.filter(ownsOpsState);
  const sinceVerdictMs = ({ time }: ManagedFieldsEntry): number =>
    Date.parse(time ?? '') - Date.parse(verdict.lastProbeTime ?? '');
  // opsState was set before the probe began. The pod's label may have been stale only because the manager was down.
  if (owners.length > 0 && owners.every((owner) => sinceVerdictMs(owner) < -CLOCK_SKEW_MS)) return false;
  // The pod's label does not show a change that was undone, such as one match ending and the next one starting.
  const others = owners.filter(({ manager }) => manager !== `shardkit-${GAME_MANAGER.entry}`);
  if (others.some((owner) => sinceVerdictMs(owner) > CLOCK_SKEW_MS)) return true;
  return verdict.reason !== verdictReason(server.spec.opsState);
}

function ownsOpsState({ fieldsV1 }: ManagedFieldsEntry): boolean {
  return (fieldsV1 as { 'f:spec'?: Record<string, unknown> } | undefined)?.['f:spec']?.['f:opsState'] !== undefined;
}

function changedIn<T extends object>(wanted: T, present: Partial<T> = {}): T {
  return Object.fromEntries(Object.entries(wanted).filter(([key, value]) => present[key as keyof T] !== value)) as T;
}
