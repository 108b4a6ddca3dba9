import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { type Fault, faultIf, under } from '../fault';
import { isLabelKey } from '../names';
import { isEmptySelector } from '../selector';
import { labelFaults } from './template';

export function selectorFaults({ matchLabels, matchExpressions = [] }: LabelSelector): Fault[] {
  return [
    ...under(['matchLabels'], labelFaults(matchLabels)),
    ...matchExpressions.flatMap(({ operator, values = [] }, index) => {
      const takesValues = operator === 'In' || operator === 'NotIn';
      const remedy = `must ${takesValues ? 'list a value' : 'be left out'} for ${operator}`;
      return faultIf(takesValues !== values.length > 0, ['matchExpressions', index, 'values'], remedy);
    }),
  ];
}

/** For a selector that must narrow its choice, and whose keys are checked too. */
export function strictSelectorFaults(selector: LabelSelector): Fault[] {
  return [
    ...faultIf(isEmptySelector(selector), [], 'is empty, and would select every pod; add matchLabels'),
    ...selectorFaults(selector),
    ...(selector.matchExpressions ?? []).flatMap(({ key }, index) =>
      faultIf(!isLabelKey(key), ['matchExpressions', index, 'key'], `must be a label key, got ${JSON.stringify(key)}`),
    ),
  ];
}
