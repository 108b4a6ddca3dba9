import { type Fault, formatFault, formatPath } from '../../api/fault';
import { podFindingsOf } from '../../api/rules/pod-findings';
import { statefulSetDeleteFaults } from '../../api/rules/stateful-set';
import type { Prediction, SetPlan } from '../../policy/plan/outcome';
import { rehearse } from '../../policy/plan/rehearsal';
import type { Standing } from '../../policy/plan/standing';
import { stepsOf, stepsOfDeletion } from '../../policy/plan/steps';
import type { Subject } from '../../policy/plan/subject';
import { successorOf, volumesOf, volumesOfDeletion } from '../../policy/plan/volumes';
import { protectedUnseen, warningsOf } from '../../policy/plan/warnings';
import { isError, problemsOf } from '../manifests';
import type { Addresses } from './addresses';
import { editFaults, ownFaults } from './refusals';
import type { Declared } from './sets';

const NO_EFFECT: Prediction = { steps: [], volumes: [], warnings: [] };

/** What a set's new manifest does to what runs under its name. */
export function planOfSet({ set, manifest }: Declared, standing: Standing, addresses: Addresses, nowMs = 0): SetPlan {
  const own = ownFaults(set);
  const faults = own.length > 0 ? own : editFaults(set, standing);
  if (faults.length > 0) return refused(set, faults);
  try {
    const rehearsal = rehearse(set, standing, nowMs);
    const steps = stepsOf({ set, standing, addressOf: addresses.fateOf }, rehearsal);
    const makesPods = steps.some(({ action }) => action === 'start' || action === 'recreate');
    const podFaults = makesPods ? podFindingsOf(set).faults : [];
    const warnings = [
      ...podFaults.map((fault) => ({ reason: 'InvalidTemplate', message: formatFault(fault) })),
      ...warningsOf({ set, standing, rehearsal, steps }),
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

const KEEP_MARKS = [
  ['argocd.argoproj.io/sync-options', 'Prune=false'],
  ['kustomize.toolkit.fluxcd.io/prune', 'disabled'],
  ['helm.sh/resource-policy', 'keep'],
] as const;

/** `created` are the new sets, one of which may be this one renamed. */
export function planOfDeletion(
  standing: Standing,
  created: readonly Subject[],
  addresses: Addresses,
  nowMs = 0,
): SetPlan {
  const set = standing.set!;
  const faults = set.kind === 'StatefulSet' ? statefulSetDeleteFaults(set) : [];
  if (faults.length > 0) return refused(set, faults);
  const marks = KEEP_MARKS.filter(([key, value]) => String(set.metadata.annotations?.[key]).includes(value));
  const steps = stepsOfDeletion({ set, standing, addressOf: addresses.fateOf }, nowMs);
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

function refused(set: Subject, faults: readonly Fault[]): SetPlan {
  const refusals = faults.map(({ path, message }) => ({ field: formatPath(path), message }));
  return { ...planOf(set, 'refused', NO_EFFECT), refusals };
}
