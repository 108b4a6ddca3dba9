import type { GameServerSpec } from '../../../api/game-server';
import type { QualityAction, ServiceQuality } from '../../../api/game-server-set';
import type { Cause } from '../../../api/kubernetes/conditions';
import { isAnnotationKey, isLabelKey, isLabelValue } from '../../../api/kubernetes/names';
import { isTemplate } from '../../../api/probes/result-template/parse';
import { renderTemplate } from '../../../api/probes/result-template/render';
import { int32 } from '../../../api/schema/fields';
import type { HandledVerdict } from './record';

/** What one or more actions set on a server. */
export interface ActionEffect {
  readonly spec: GameServerSpec;
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
  /** One warning for each invalid value that was skipped. */
  readonly warnings: Cause[];
}

const INVALID_PRIORITY = { updatePriority: 'InvalidUpdatePriority', deletionPriority: 'InvalidDeletionPriority' };

/** Returns the merged effect of the actions that match a verdict, or undefined if none matches. */
export function effectOfVerdict(quality: ServiceQuality, verdict: HandledVerdict): ActionEffect | undefined {
  const actions = (quality.serviceQualityAction ?? []).filter(
    ({ state, result }) => state === (verdict.status === 'True') && (!result || result === verdict.result),
  );
  if (actions.length === 0) return undefined;
  return mergeEffects(actions.map((action) => effectOf(quality.name, action, verdict.result)));
}

/** Skips any value that is invalid for its field, and applies the rest of the action. */
function effectOf(quality: string, action: QualityAction, result: string): ActionEffect {
  const effect: ActionEffect = { spec: {}, labels: {}, annotations: {}, warnings: [] };
  const rendered = (field: string, reason: string, source: string, isValid: (value: string) => boolean): string[] => {
    let why;
    try {
      const value = isTemplate(source) ? renderTemplate(source, result) : source;
      if (isValid(value)) return [value];
      why = `it cannot be ${JSON.stringify(value.slice(0, 80))}`;
    } catch (error) {
      why = (error as Error).message;
    }
    effect.warnings.push({ reason, message: `service quality ${quality} left ${field} alone: ${why}` });
    return [];
  };

  if (action.opsState) {
    // A template that renders as an empty string leaves opsState unchanged.
    const [opsState] = rendered('opsState', 'InvalidOpsState', action.opsState, isLabelValue);
    if (opsState) effect.spec.opsState = opsState;
  }
  for (const field of ['updatePriority', 'deletionPriority'] as const) {
    const given = action[field];
    const [value] = isTemplate(given) ? rendered(field, INVALID_PRIORITY[field], given, isInt32).map(Number) : [given];
    if (value !== undefined) effect.spec[field] = value;
  }
  if (action.networkDisabled !== undefined) effect.spec.networkDisabled = action.networkDisabled;
  for (const [key, source] of Object.entries(action.labels ?? {})) {
    const [value] = rendered(`label ${key}`, 'InvalidLabel', source, (text) => isLabelKey(key) && isLabelValue(text));
    if (value !== undefined) effect.labels[key] = value;
  }
  for (const [key, source] of Object.entries(action.annotations ?? {})) {
    const [value] = rendered(`annotation ${key}`, 'InvalidAnnotation', source, () => isAnnotationKey(key));
    if (value !== undefined) effect.annotations[key] = value;
  }
  return effect;
}

function isInt32(text: string): boolean {
  return /^[+-]?\d+$/.test(text) && int32.safeParse(Number(text)).success;
}

/** The last write to a field wins. */
export function mergeEffects(effects: readonly ActionEffect[]): ActionEffect {
  const merged = <Part extends Exclude<keyof ActionEffect, 'warnings'>>(part: Part): ActionEffect[Part] =>
    Object.assign({}, ...effects.map((effect) => effect[part])) as ActionEffect[Part];
  const warnings = effects.flatMap((effect) => effect.warnings);
  return { spec: merged('spec'), labels: merged('labels'), annotations: merged('annotations'), warnings };
}
