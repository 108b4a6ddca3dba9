import { sameJson } from '../../support/equality';
import { type FieldError, errorIf, under } from '../../support/field-error';
import { Gate } from '../game-server/keys';
import type { MarkerProbe, PodProbeMarker } from './pod-probe-marker';
import { isLabelKey } from '../kubernetes/names';
import { isEmptySelector } from '../kubernetes/selector';
import { playerQueryErrors, probeErrors } from './probe-validation';
import { repeatErrors } from '../schema/duplicates';
import { selectorErrors } from '../schema/selector-validation';
import { annotationErrors, labelErrors } from '../pod-template/validation';

/** Pod conditions that Kubernetes or the workload manager writes. */
const RESERVED_CONDITIONS: readonly string[] = [
  'PodScheduled',
  'PodReadyToStartContainers',
  'Initialized',
  'Ready',
  'ContainersReady',
  'DisruptionTarget',
  ...Object.values(Gate),
];

export function markerErrors({ spec: { selector, probes, shardkit } }: PodProbeMarker): FieldError[] {
  const players = shardkit?.players;
  const repeats = (field: 'name' | 'podConditionType'): FieldError[] =>
    repeatErrors(
      probes.map((probe) => probe[field]),
      (index) => ['probes', index, field],
    );
  return under(
    ['spec'],
    [
      ...errorIf(isEmptySelector(selector), ['selector'], 'must not be empty, which would probe every pod'),
      ...under(['selector'], selectorErrors(selector)),
      ...errorIf(probes.length === 0 && !players, ['probes'], 'must have at least one entry'),
      ...repeats('name'),
      ...repeats('podConditionType'),
      ...probes.flatMap((probe, index) => under(['probes', index], markerProbeErrors(probe))),
      ...(players ? under(['shardkit', 'players'], playerQueryErrors(players)) : []),
    ],
  );
}

function markerProbeErrors({ name, probe, podConditionType: type, markerPolicy = [] }: MarkerProbe): FieldError[] {
  return [
    ...errorIf(name.includes('#'), ['name'], 'must not contain "#"'),
    ...reservedErrors('name', name),
    ...reservedErrors('podConditionType', type),
    ...errorIf(type && !isLabelKey(type), ['podConditionType'], `must be valid as a label key, got "${type}"`),
    ...errorIf(!type && markerPolicy.length === 0, [], 'would have no effect; add a podConditionType or markerPolicy'),
    ...under(['probe'], probeErrors(probe)),
    ...repeatErrors(
      markerPolicy.map(({ state }) => state),
      (index) => ['markerPolicy', index, 'state'],
    ),
    ...markerPolicy.flatMap(({ labels, annotations }, index) =>
      under(
        ['markerPolicy', index],
        [
          ...errorIf(Object.keys({ ...labels, ...annotations }).length === 0, [], 'must have labels or annotations'),
          ...under(['labels'], labelErrors(labels)),
          ...under(['annotations'], annotationErrors(annotations)),
        ],
      ),
    ),
  ];
}

export function reservedErrors(field: string, value = ''): FieldError[] {
  const message = `"${value}" is a pod condition that others write; choose another name`;
  return errorIf(RESERVED_CONDITIONS.includes(value), [field], message);
}

export function markerChangeErrors({ spec }: PodProbeMarker, { spec: before }: PodProbeMarker): FieldError[] {
  const message = 'cannot be changed; delete the marker and create it again';
  return errorIf(!sameJson(spec.selector, before.selector), ['spec', 'selector'], message);
}
