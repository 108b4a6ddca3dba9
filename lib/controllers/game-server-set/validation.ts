import { type GameServerSet, GameServerSets } from '../../api/game-server-set';
import { lintOpenKruiseKeys } from '../../api/pod-template/openkruise-keys';
import { isProbingError } from '../../api/probes/quality-validation';
import { admissionErrorsOf, newErrors, storedErrorsOf } from '../../api/schema/validate';
import type { NetworkProviderName } from '../../network/config';
import { networkProblemsOf } from '../../network/network-spec';
import type { AdmissionHandler } from '../../runtime/webhook/admission';
import { type FieldError, formatFieldError, under } from '../../support/field-error';

type Providers = readonly NetworkProviderName[];

export interface SpecValidation {
  readonly errors: FieldError[];
  readonly warnings: string[];
}

function networkErrorsOf({ spec }: GameServerSet, providers: Providers): SpecValidation {
  const { errors, warnings } = networkProblemsOf(spec.network, spec.gameServerTemplate, providers);
  const path = ['spec', 'network'];
  return { errors: under(path, errors), warnings: under(path, warnings).map(formatFieldError) };
}

/** The webhook fails open, so the controller checks each set again. */
export function validateStoredSet(set: GameServerSet, providers: Providers): SpecValidation {
  // An invalid probe disables only itself, and is reported in the Probing condition.
  const errors = storedErrorsOf(GameServerSets, set).filter((error) => !isProbingError(error));
  if (errors.length > 0) return { errors, warnings: [] };
  const network = networkErrorsOf(set, providers);
  const unordered = lintOpenKruiseKeys(set).errors.map(
    (error) => `the start order is ignored: ${formatFieldError(error)}`,
  );
  return { errors: network.errors, warnings: [...network.warnings, ...unordered] };
}

export function review(providers: Providers): AdmissionHandler<GameServerSet> {
  const validate = (set: GameServerSet): SpecValidation => {
    const [network, keys] = [networkErrorsOf(set, providers), lintOpenKruiseKeys(set)];
    return {
      errors: [...network.errors, ...keys.errors],
      warnings: [...network.warnings, ...keys.warnings.map(formatFieldError)],
    };
  };
  return ({ object, before }) => {
    const refusals = admissionErrorsOf(GameServerSets, object, before);
    if (refusals.length > 0) return { errors: refusals };
    const { errors, warnings } = validate(object);
    return { errors: before ? newErrors(errors, validate(before).errors) : errors, warnings };
  };
}
