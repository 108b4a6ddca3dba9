import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { isLabelKey } from '../kubernetes/names';
import { isEmptySelector } from '../kubernetes/selector';
import { labelErrors } from '../pod-template/validation';

export function selectorErrors({ matchLabels, matchExpressions = [] }: LabelSelector): FieldError[] {
  return [
    ...under(['matchLabels'], labelErrors(matchLabels)),
    ...matchExpressions.flatMap(({ operator, values = [] }, index) => {
      const takesValues = operator === 'In' || operator === 'NotIn';
      const remedy = `must ${takesValues ? 'list a value' : 'be left out'} for ${operator}`;
      return errorIf(takesValues !== values.length > 0, ['matchExpressions', index, 'values'], remedy);
    }),
  ];
}

/** For a selector that must narrow its choice, and whose keys are checked too. */
export function strictSelectorErrors(selector: LabelSelector): FieldError[] {
  return [
    ...errorIf(isEmptySelector(selector), [], 'is empty, and would select every pod; add matchLabels'),
    ...selectorErrors(selector),
    ...(selector.matchExpressions ?? []).flatMap(({ key }, index) =>
      errorIf(!isLabelKey(key), ['matchExpressions', index, 'key'], `must be a label key, got ${JSON.stringify(key)}`),
    ),
  ];
}
