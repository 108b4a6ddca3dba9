import { sameJson } from '../equality';
import { type Fault, faultIf, under } from '../fault';
import { Gate } from '../keys';
import type { MarkerProbe, PodProbeMarker } from '../kinds/pod-probe-marker';
import { isLabelKey } from '../names';
import { isEmptySelector } from '../selector';
import { playerQueryFaults, probeFaults } from './probe';
import { repeatFaults } from './repeats';
import { selectorFaults } from './selector';
import { annotationFaults, labelFaults } from './template';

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

export function markerFaults({ spec: { selector, probes, shardkit } }: PodProbeMarker): Fault[] {
  const players = shardkit?.players;
  const repeats = (field: 'name' | 'podConditionType'): Fault[] =>
    repeatFaults(
      probes.map((probe) => probe[field]),
      (index) => ['probes', index, field],
    );
  return under(
    ['spec'],
    [
      ...faultIf(isEmptySelector(selector), ['selector'], 'must not be empty, which would probe every pod'),
      ...under(['selector'], selectorFaults(selector)),
      ...faultIf(probes.length === 0 && !players, ['probes'], 'must have at least one entry'),
      ...repeats('name'),
      ...repeats('podConditionType'),
      ...probes.flatMap((probe, index) => under(['probes', index], markerProbeFaults(probe))),
      ...(players ? under(['shardkit', 'players'], playerQueryFaults(players)) : []),
    ],
  );
}

function markerProbeFaults({ name, probe, podConditionType: type, markerPolicy = [] }: MarkerProbe): Fault[] {
  return [
    ...faultIf(name.includes('#'), ['name'], 'must not contain "#"'),
    ...reservedFaults('name', name),
    ...reservedFaults('podConditionType', type),
    ...faultIf(type && !isLabelKey(type), ['podConditionType'], `must be valid as a label key, got "${type}"`),
    ...faultIf(!type && markerPolicy.length === 0, [], 'would have no effect; add a podConditionType or markerPolicy'),
    ...under(['probe'], probeFaults(probe)),
    ...repeatFaults(
      markerPolicy.map(({ state }) => state),
      (index) => ['markerPolicy', index, 'state'],
    ),
    ...markerPolicy.flatMap(({ labels, annotations }, index) =>
      under(
        ['markerPolicy', index],
        [
          ...faultIf(Object.keys({ ...labels, ...annotations }).length === 0, [], 'must have labels or annotations'),
          ...under(['labels'], labelFaults(labels)),
          ...under(['annotations'], annotationFaults(annotations)),
        ],
      ),
    ),
  ];
}

export function reservedFaults(field: string, value = ''): Fault[] {
  const message = `"${value}" is a pod condition that others write; choose another name`;
  return faultIf(RESERVED_CONDITIONS.includes(value), [field], message);
}

export function markerChangeFaults({ spec }: PodProbeMarker, { spec: before }: PodProbeMarker): Fault[] {
  const message = 'cannot be changed; delete the marker and create it again';
  return faultIf(!sameJson(spec.selector, before.selector), ['spec', 'selector'], message);
}
