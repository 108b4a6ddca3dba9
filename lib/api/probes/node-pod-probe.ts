import * as z from 'zod';
import { defaulted, optional, text, time } from '../schema/fields';
import type { Custom, Kind } from '../schema/kind';
import { playerQuery } from './players';
import { markFields } from './pod-probe-marker';
import { probe } from './probe';

const podFields = {
  name: text.describe('The pod.'),
  namespace: text.describe('Its namespace.'),
  uid: text.describe('Its UID.'),
};

const probeName = text.describe('<marker>#<probe>');

const listedProbe = z.strictObject({
  name: probeName,
  containerName: text.describe('The container to probe.'),
  probe: probe.describe("The marker's probe, with its port as a number."),
  shardkit: optional(z.strictObject(markFields), 'What the daemon writes on the pod.'),
});

const listedPod = z.strictObject({
  ...podFields,
  IP: text.describe("The pod's address, for the record. The daemon takes it from the pod."),
  probes: optional(z.array(listedProbe), 'The probes of every marker that selects the pod.'),
  shardkit: optional(
    z.strictObject({ players: optional(playerQuery, 'How to count its players.') }),
    'What shardkit adds to the OpenKruise API.',
  ),
});

const probeState = z.strictObject({
  name: probeName,
  state: z.enum(['Succeeded', 'Failed', 'Unknown']).describe('The verdict.'),
  lastProbeTime: optional(time, 'When the state or the message last changed.'),
  lastTransitionTime: optional(time, 'When the state last changed.'),
  message: optional(text, 'What the probe printed.'),
});

/** Stands for a pod's player query among the names of its probes. */
export const PLAYER_QUERY_NAME = 'players';

const startFailure = z.strictObject({
  name: text.describe(`<marker>#<probe>, or ${PLAYER_QUERY_NAME} for the player query.`),
  message: text.describe("The container runtime's error."),
});

const podStatus = z.strictObject({
  ...podFields,
  probeStates: optional(z.array(probeState), 'One entry per probe.'),
  shardkit: optional(
    z.strictObject({ cannotRun: z.array(startFailure).describe('The probes that cannot be started.') }),
    'What shardkit adds to the OpenKruise API.',
  ),
});

const spec = z.strictObject({ podProbes: optional(z.array(listedPod), 'The pods to probe.') });

const status = z
  .strictObject({
    podProbeStatuses: optional(z.array(podStatus), 'One entry per pod.'),
  })
  .describe('A mirror of the verdicts. Written by the daemon.');

export type ListedProbe = z.infer<typeof listedProbe>;
export type ListedPod = z.infer<typeof listedPod>;
export type StartFailure = z.infer<typeof startFailure>;
export type ProbeState = z.infer<typeof probeState>;
export type NodePodProbe = Custom<z.infer<typeof spec>, z.infer<typeof status>>;

export const NodePodProbes: Kind<NodePodProbe> = {
  group: 'apps.kruise.io',
  version: 'v1alpha1',
  kind: 'NodePodProbe',
  plural: 'nodepodprobes',
  namespaced: false,
  description: 'The probes that the daemon runs on the node of the same name. PodProbeMarkers fill it.',
  spec: defaulted(spec, {}, 'Written by the workload manager.'),
  status,
  columns: [],
};
