import { sameJson } from '../equality';
import { type Fault, faultIf, under } from '../fault';
import { Gate, Label } from '../keys';
import type { StatefulSet, StatefulSetSpec } from '../kinds/stateful-set';
import { matchesSelector } from '../selector';
import { idListFaults, replicasFaults } from './ids';
import { strictSelectorFaults } from './selector';
import { claimTemplateFaults, podTemplateFaults } from './template';
import { claimChangeFaults, inPlaceOnlyFaults } from './template-change';

export const IS_FIXED = 'cannot be changed; make a new StatefulSet instead';

export function statefulSetFaults({ spec }: StatefulSet): Fault[] {
  const template = under(['spec', 'template'], podTemplateFaults(spec.template));
  return [
    ...replicasFaults(spec.replicas),
    ...template,
    ...under(['spec', 'selector'], strictSelectorFaults(spec.selector)),
    ...under(['spec', 'volumeClaimTemplates'], claimTemplateFaults(spec.volumeClaimTemplates)),
    ...under(['spec', 'reserveOrdinals'], idListFaults(spec.reserveOrdinals)),
    ...under(['spec', 'shardkit', 'heldOrdinals'], idListFaults(spec.shardkit?.heldOrdinals)),
    ...under(['spec'], strategyFaults(spec)),
    ...(template.length === 0 ? under(['spec', 'template'], templateFitFaults(spec)) : []),
  ];
}

export function statefulSetChangeFaults({ spec }: StatefulSet, { spec: before }: StatefulSet): Fault[] {
  const fixed = ({
    selector,
    serviceName = '',
    podManagementPolicy = 'OrderedReady',
  }: StatefulSetSpec): Record<string, unknown> => ({
    selector,
    serviceName,
    podManagementPolicy,
  });
  return [
    ...Object.entries(fixed(spec)).flatMap(([field, value]) =>
      faultIf(!sameJson(value, fixed(before)[field]), ['spec', field], IS_FIXED),
    ),
    ...under(['spec', 'template'], inPlaceOnlyFaults(spec.updateStrategy, spec.template, before.template)),
    ...under(
      ['spec', 'volumeClaimTemplates'],
      claimChangeFaults(spec.volumeClaimUpdateStrategy, spec.volumeClaimTemplates, before.volumeClaimTemplates),
    ),
  ];
}

export function statefulSetDeleteFaults({ metadata, spec }: StatefulSet): Fault[] {
  const protection = metadata?.labels?.[Label.deleteProtection];
  const path = ['metadata', 'labels', Label.deleteProtection];
  const { replicas = 1 } = spec;
  return [
    ...faultIf(protection === 'Always', path, 'is Always, which forbids deletion; remove the label first'),
    ...faultIf(
      protection === 'Cascading' && replicas > 0,
      path,
      `is Cascading, and spec.replicas is ${replicas}; scale to 0 or remove the label first`,
    ),
  ];
}

export function rollingUpdateOf({
  updateStrategy,
}: StatefulSetSpec): NonNullable<NonNullable<StatefulSetSpec['updateStrategy']>['rollingUpdate']> {
  return (updateStrategy?.type === 'OnDelete' ? undefined : updateStrategy?.rollingUpdate) ?? {};
}

function strategyFaults(spec: StatefulSetSpec): Fault[] {
  const { maxUnavailable = 1, unorderedUpdate } = rollingUpdateOf(spec);
  const { weightPriority = [], orderPriority = [] } = unorderedUpdate?.priorityStrategy ?? {};
  const ordered = spec.podManagementPolicy !== 'Parallel';
  const rolling = ['updateStrategy', 'rollingUpdate'];
  const priority = [...rolling, 'unorderedUpdate', 'priorityStrategy'];
  const onlyOne = 'must be 1 unless podManagementPolicy is Parallel';
  return [
    ...faultIf(ordered && maxUnavailable !== 1, [...rolling, 'maxUnavailable'], onlyOne),
    ...faultIf(
      ordered && (spec.scaleStrategy?.maxUnavailable ?? 1) !== 1,
      ['scaleStrategy', 'maxUnavailable'],
      onlyOne,
    ),
    ...faultIf(ordered && unorderedUpdate, [...rolling, 'unorderedUpdate'], 'needs podManagementPolicy: Parallel'),
    ...faultIf(
      weightPriority.length > 0 && orderPriority.length > 0,
      priority,
      'has both weightPriority and orderPriority; keep one',
    ),
    ...weightPriority.flatMap(({ matchSelector }, index) =>
      under([...priority, 'weightPriority', index, 'matchSelector'], strictSelectorFaults(matchSelector)),
    ),
  ];
}

function templateFitFaults(spec: StatefulSetSpec): Fault[] {
  const { podUpdatePolicy = 'ReCreate' } = rollingUpdateOf(spec);
  const gated = spec.template.spec?.readinessGates?.some((gate) => gate.conditionType === Gate.inPlaceUpdate);
  return [
    ...faultIf(
      !matchesSelector(spec.selector, spec.template.metadata?.labels ?? {}),
      ['metadata', 'labels'],
      'do not match spec.selector; add the labels that it asks for',
    ),
    ...faultIf(
      podUpdatePolicy !== 'ReCreate' && !gated,
      ['spec', 'readinessGates'],
      `must list {conditionType: ${Gate.inPlaceUpdate}} for podUpdatePolicy ${podUpdatePolicy}`,
    ),
  ];
}
