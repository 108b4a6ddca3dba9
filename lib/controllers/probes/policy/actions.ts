import type { Pod, PodCondition } from 'kubernetes-types/core/v1';
import type { ManagedFieldsEntry } from 'kubernetes-types/meta/v1';
import { type Cause, findCondition, timestamp } from '../../../api/kubernetes/conditions';
import type { GameServer, GameServerSpec } from '../../../api/game-server/schema';
import type { ServiceQuality } from '../../../api/game-server-set/schema';
import { isActive } from '../../../api/kubernetes/pods';
import { verdictReason } from '../../../api/probes/annotations';
import { GAME_MANAGER } from '../../../api/platform/game-manager';
import type { Stored } from '../../../api/kubernetes/object';
import { mergeEffects, type ActionEffect, effectOfVerdict } from './effect';
import { withMaintainingKept } from './maintaining';
import { conditionTypeOf } from './marker';
import { type HandledVerdict, RECORD_ANNOTATION, recordOn, type VerdictRecord } from './record';

export interface ActionInputs {
  readonly qualities: readonly ServiceQuality[];
  /** With its managedFields, if the plan is to be carried out: they tell when its opsState was set. */
  readonly server: Stored<GameServer>;
  readonly pod: Stored<Pod>;
  readonly nowMs: number;
}

export interface QualityActionPlan {
  /** Only what changes, and the record. It must be written on condition that the server is as observed. */
  readonly patch: { spec: GameServerSpec; metadata: Pick<ActionEffect, 'labels' | 'annotations'> };
  /** Whether an action asked for another opsState, whether or not it gets it. */
  readonly contestsOpsState: boolean;
  readonly warnings: readonly Cause[];
  readonly notes: readonly Cause[];
}

/** Clocks of the API server and a node are trusted to agree within this. */
const CLOCK_SKEW_MS = 2000;

/** What the verdicts that have not been acted on do to a server. Undefined when there are none. */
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
    // Our daemon starts afresh, and its first verdict is the one to remember.
    if (isInherited && !condition.reason?.startsWith(verdictReason(undefined))) continue;
    anyNew = true;
    const spentAt = quality.permanent ? before?.actionTime : undefined;
    const effect = spentAt || isInherited ? undefined : effectOfVerdict(quality, verdict);
    const actionTime = effect ? timestamp(nowMs) : isInherited ? before?.actionTime : spentAt;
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
  const settled = withMaintainingKept({ qualities, verdicts, effects, present: server.spec.opsState });
  if (settled.opsState !== undefined) effect.spec.opsState = settled.opsState;
  const spec = changedIn(effect.spec, server.spec);
  const { generation = 1, labels, annotations } = server.metadata;
  const ours = spec.opsState !== undefined || record?.opsStateGeneration === generation;
  const next: VerdictRecord = {
    podUid: pod.metadata.uid,
    podVersion: pod.metadata.resourceVersion,
    opsStateGeneration: ours ? generation + Math.min(1, Object.keys(spec).length) : undefined,
    verdicts: settled.verdicts,
  };
  const metadata = {
    labels: changedIn(effect.labels, labels),
    annotations: { ...changedIn(effect.annotations, annotations), [RECORD_ANNOTATION]: JSON.stringify(next) },
  };
  return {
    patch: { spec, metadata },
    contestsOpsState,
    warnings: effect.warnings,
    notes: [...notes, ...settled.notes],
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

/** The time tells a restarted container's fresh verdict from the equal one before it. */
function isSame(a: HandledVerdict, b: HandledVerdict | undefined): boolean {
  return a.status === b?.status && a.result === b.result && a.transitionTime === b.transitionTime;
}

/** Only a command's output compares, since each daemon has its own words for a connection. */
function isSameAsInherited({ exec }: ServiceQuality, a: HandledVerdict, b: HandledVerdict | undefined): boolean {
  return !!b?.inherited && a.status === b.status && (!exec || a.result === b.result);
}

/** Whether somebody other than an action set the opsState after the probe behind this verdict began. */
function isOpsStateNewer(server: Stored<GameServer>, verdict: PodCondition, record?: VerdictRecord): boolean {
  const { generation = 1, managedFields = [] } = server.metadata;
  if (generation === 1 || generation === record?.opsStateGeneration) return false;

  // An entry's time is that of its writer's last change to any field, so the opsState is at least that old.
  const owners = managedFields.filter(ownsOpsState);
  const sinceVerdictMs = ({ time }: ManagedFieldsEntry): number =>
    Date.parse(time ?? '') - Date.parse(verdict.lastProbeTime ?? '');
  // The probe may have seen an old label only because the manager was down.
  if (owners.length > 0 && owners.every((owner) => sinceVerdictMs(owner) < -CLOCK_SKEW_MS)) return false;
  // The label misses a change that was undone, such as one match's end and the next one's start.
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
