import * as z from 'zod';
import { sameJson } from '../../support/equality';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { Gate } from '../game-server/keys';
import { isLabelKey } from '../kubernetes/names';
import { isEmptySelector } from '../kubernetes/selector';
import { annotationErrors, labelErrors } from '../pod-template/validation';
import { duplicateErrors } from '../schema/duplicates';
import { condition, int64, labelSelector, optional, stringMap, text } from '../schema/fields';
import type { Custom, Kind } from '../schema/kind';
import { selectorErrors } from '../schema/selector-validation';
import { playerQuery } from './players';
import { probe } from './probe';
import { playerQueryErrors, probeErrors } from './probe-validation';

/** What a probe's verdict does to its pod. */
export const markFields = {
  podConditionType: optional(text, 'The pod condition that shows the verdict, with the output as its message.'),
  markerPolicy: optional(
    z.array(
      z.strictObject({
        state: z.enum(['Succeeded', 'Failed']).describe('The verdict.'),
        labels: optional(stringMap, 'On the pod while that is the verdict.'),
        annotations: optional(stringMap, 'On the pod while that is the verdict.'),
      }),
    ),
    'Marks that follow the verdict.',
  ),
};

const markerProbe = z.strictObject({
  name: text.min(1).describe('Unique in the marker.'),
  containerName: text.min(1).describe('The container to probe.'),
  probe: probe.describe('One of exec, httpGet and tcpSocket. Period, timeout and thresholds default to 1.'),
  ...markFields,
});

const spec = z
  .strictObject({
    selector: labelSelector.describe('Pods of the same namespace. It cannot be changed.'),
    probes: z.array(markerProbe).describe('The probes to run in each.'),
    shardkit: optional(
      z.strictObject({
        players: optional(playerQuery, 'Counts players into the pod annotation shardkit.dev/players.'),
      }),
      'What shardkit adds to the OpenKruise API.',
    ),
  })
  .describe('What to probe.');

const status = z
  .strictObject({
    observedGeneration: int64.describe('The generation that this status was worked out from.'),
    matchedPods: optional(int64, 'Selected pods that are scheduled, initialised and not ending.'),
    conditions: optional(z.array(condition), 'Ready while all of them can be probed; Reconciling, Stalled while true.'),
  })
  .describe('Written by the workload manager.');

export type MarkerProbe = z.infer<typeof markerProbe>;
export type MarkerSpec = z.infer<typeof spec>;
export type MarkerStatus = z.infer<typeof status>;
export type PodProbeMarker = Custom<MarkerSpec, MarkerStatus>;

export const PodProbeMarkers: Kind<PodProbeMarker> = {
  group: 'apps.kruise.io',
  version: 'v1alpha1',
  kind: 'PodProbeMarker',
  plural: 'podprobemarkers',
  namespaced: true,
  description: 'Probes pods and marks them with the verdict. Creating one amounts to running commands in those pods.',
  spec,
  status,
  columns: [],
  check: markerErrors,
  checkChange: markerChangeErrors,
};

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

function markerErrors({ spec: { selector, probes, shardkit } }: PodProbeMarker): FieldError[] {
  const players = shardkit?.players;
  const repeats = (field: 'name' | 'podConditionType'): FieldError[] =>
    duplicateErrors(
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
    ...duplicateErrors(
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

function markerChangeErrors({ spec }: PodProbeMarker, { spec: before }: PodProbeMarker): FieldError[] {
  const message = 'cannot be changed; delete the marker and create it again';
  return errorIf(!sameJson(spec.selector, before.selector), ['spec', 'selector'], message);
}
