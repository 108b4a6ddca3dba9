import * as z from 'zod';
import type { Custom, Kind } from '../schema/kind';
import { markerChangeErrors, markerErrors } from './marker-validation';
import { condition, int64, labelSelector, optional, stringMap, text } from '../schema/fields';
import { playerQuery } from './players';
import { probe } from './probe';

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
