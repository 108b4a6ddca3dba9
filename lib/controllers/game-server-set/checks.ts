import { type FieldError, formatFieldError, under } from '../../support/field-error';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set/schema';
import { openKruiseFindingsOf } from '../../api/pod-template/openkruise-keys';
import { isProbingError } from '../../api/probes/quality-validation';
import { newErrors, refusalsOf, storedErrorsOf } from '../../api/schema/validate';
import type { NetworkProviderName } from '../../network/config';
import { networkFindings } from '../../network/network-spec';
import type { Reviewer } from '../../runtime/webhook/review';

type Providers = readonly NetworkProviderName[];

export interface SpecValidation {
  readonly errors: FieldError[];
  readonly warnings: string[];
}

function networkErrorsOf({ spec }: GameServerSet, providers: Providers): SpecValidation {
  const { errors, warnings } = networkFindings(spec.network, spec.gameServerTemplate, providers);
  const path = ['spec', 'network'];
  return { errors: under(path, errors), warnings: under(path, warnings).map(formatFieldError) };
}

/** The webhook fails open, so the controller checks each set again. */
export function check(set: GameServerSet, providers: Providers): SpecValidation {
  // An invalid probe disables only itself, and is reported in the Probing condition.
  const errors = storedErrorsOf(GameServerSets, set).filter((error) => !isProbingError(error));
  if (errors.length > 0) return { errors, warnings: [] };
  const network = networkErrorsOf(set, providers);
  const unordered = openKruiseFindingsOf(set).errors.map(
    (error) => `the start order is ignored: ${formatFieldError(error)}`,
  );
  return { errors: network.errors, warnings: [...network.warnings, ...unordered] };
}

export function review(providers: Providers): Reviewer<GameServerSet> {
  const validate = (set: GameServerSet): SpecValidation => {
    const [network, keys] = [networkErrorsOf(set, providers), openKruiseFindingsOf(set)];
    return {
      errors: [...network.errors, ...keys.errors],
      warnings: [...network.warnings, ...keys.warnings.map(formatFieldError)],
    };
  };
  return ({ object, before }) => {
    const refusals = refusalsOf(GameServerSets, object, before);
    if (refusals.length > 0) return { errors: refusals };
    const { errors, warnings } = validate(object);
    return { errors: before ? newErrors(errors, validate(before).errors) : errors, warnings };
  };
}
