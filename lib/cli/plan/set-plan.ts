import { type FieldError, formatFieldError, formatPath } from '../../support/field-error';
import { NO_PRUNING } from '../../api/game-server/keys';
import { podFindingsOf } from '../../api/pod-template/lint';
import { statefulSetDeleteErrors } from '../../api/stateful-set/validation';
import type { Prediction, SetPlan } from '../../plan/outcome';
import { rehearse } from '../../plan/rehearsal';
import type { Standing } from '../../plan/standing';
import { stepsOf, stepsOfDeletion } from '../../plan/steps';
import type { Subject } from '../../plan/subject';
import { successorOf, volumesOf, volumesOfDeletion } from '../../plan/volumes';
import { protectedUnseen, warningsOf } from '../../plan/warnings';
import { isError, problemsOf } from '../manifests';
import type { Addresses } from './addresses';
import { editErrors, ownErrors } from './refusals';
import type { Declared } from './sets';

const NO_EFFECT: Prediction = { steps: [], volumes: [], warnings: [] };

/** What a set's new manifest does to what runs under its name. */
export function planOfSet({ set, manifest }: Declared, standing: Standing, addresses: Addresses, nowMs = 0): SetPlan {
  const own = ownErrors(set);
  const errors = own.length > 0 ? own : editErrors(set, standing);
  if (errors.length > 0) return refused(set, errors);
  try {
    const rehearsal = rehearse(set, standing, nowMs);
    const steps = stepsOf({ set, snapshot: standing, addressOf: addresses.fateOf }, rehearsal);
    const makesPods = steps.some(({ action }) => action === 'start' || action === 'recreate');
    const podErrors = makesPods ? podFindingsOf(set).errors : [];
    const warnings = [
      ...podErrors.map((error) => ({ reason: 'InvalidTemplate', message: formatFieldError(error) })),
      ...warningsOf({ set, snapshot: standing, simulation: rehearsal, steps }),
      ...addresses.warningsOf(set, steps),
    ];
    const volumes = volumesOf(set, standing, rehearsal);
    return planOf(set, standing.set ? 'update' : 'create', { steps, volumes, warnings });
  } catch (error) {
    // The cluster stores a pod template as it is given, but no pod can be made from one with the wrong types.
    const errors = problemsOf([manifest]).filter(isError);
    if (errors.length > 0) return refused(set, errors);
    throw error;
  }
}

/** For a set that has only warnings. */
export function planOfUntouched(set: Subject): SetPlan {
  return planOf(set, 'update', NO_EFFECT);
}

/** `created` are the new sets, one of which may be this one renamed. */
export function planOfDeletion(
  standing: Standing,
  created: readonly Subject[],
  addresses: Addresses,
  nowMs = 0,
): SetPlan {
  const set = standing.set!;
  const errors = set.kind === 'StatefulSet' ? statefulSetDeleteErrors(set) : [];
  if (errors.length > 0) return refused(set, errors);
  // Of Argo CD's options only the first, Prune=false, is about an object that has left the manifests.
  const marks = Object.entries(NO_PRUNING).filter(([key, options]) =>
    String(set.metadata.annotations?.[key]).includes(options.split(',')[0]!),
  );
  const steps = stepsOfDeletion({ set, snapshot: standing, addressOf: addresses.fateOf }, nowMs);
  return planOf(set, 'delete', {
    steps,
    volumes: volumesOfDeletion(standing, successorOf(set, created)),
    warnings: [
      ...(standing.live ? [] : protectedUnseen({ set, steps })),
      ...marks.map(([key]) => ({
        reason: 'MarkedToKeep',
        message: `a tool that honours ${key} leaves the set running`,
      })),
    ],
  });
}

function planOf({ kind, metadata }: Subject, change: SetPlan['change'], prediction: Prediction): SetPlan {
  return {
    kind,
    namespace: metadata.namespace,
    name: metadata.name,
    change,
    idsKnown: true,
    ...prediction,
    refusals: [],
  };
}

function refused(set: Subject, errors: readonly FieldError[]): SetPlan {
  const refusals = errors.map(({ path, message }) => ({ field: formatPath(path), message }));
  return { ...planOf(set, 'refused', NO_EFFECT), refusals };
}
