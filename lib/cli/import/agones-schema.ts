import * as z from 'zod';
import { intOrString, stringMap, text } from '../../api/schema/fields';

// The Agones fields that `import` converts. The schemas allow other fields, which are reported as not converted.

const metadata = z.looseObject({ labels: stringMap.optional(), annotations: stringMap.optional() }).optional();
const portNumber = z.int().min(0).max(65535).optional();

const port = z.looseObject({
  name: text.optional(),
  portPolicy: z.enum(['Dynamic', 'Static', 'Passthrough', 'None']).optional(),
  container: text.optional(),
  containerPort: portNumber,
  hostPort: portNumber,
  protocol: z.enum(['UDP', 'TCP', 'TCPUDP']).optional(),
});
export type FleetPort = z.infer<typeof port>;

const containers = z.array(z.looseObject({ name: text, ports: z.array(z.looseObject({})).optional() }));

export const fleet = z.looseObject({
  metadata: z.looseObject({ name: text }),
  spec: z.looseObject({
    replicas: z.int().min(0).optional(),
    strategy: z
      .looseObject({
        type: z.enum(['RollingUpdate', 'Recreate']).optional(),
        rollingUpdate: z.looseObject({ maxUnavailable: intOrString.optional() }).optional(),
      })
      .optional(),
    template: z.looseObject({
      metadata,
      spec: z.looseObject({
        container: text.optional(),
        ports: z.array(port).optional(),
        template: z.looseObject({
          metadata,
          spec: z.looseObject({ containers: containers.min(1), initContainers: containers.optional() }),
        }),
      }),
    }),
  }),
});
export type Fleet = z.infer<typeof fleet>;

export const bufferAutoscaler = z.looseObject({
  spec: z.looseObject({
    fleetName: text,
    policy: z.looseObject({
      type: text,
      buffer: z.looseObject({
        bufferSize: intOrString,
        minReplicas: z.int().min(0).optional(),
        maxReplicas: z.int().min(1),
      }),
    }),
  }),
});
export type BufferAutoscaler = z.infer<typeof bufferAutoscaler>;

const SDK_ONLY = 'it is set through the Agones SDK; use the players prop for counts, and labels for the rest';

/** What to do in place of a field that has no equivalent. */
export const ALTERNATIVES: Readonly<Record<string, string>> = {
  scheduling: 'place pods with `spread` or `scheduling`; an allocation packs or spreads as its caller asks',
  allocationOverflow: 'a server that is waited for finds the reason in a file in its pod',
  priorities: 'set deletionPriority on a server, or from a service quality',
  maxSurge: 'ids are fixed, so an update starts no extra server',
  health: 'give the container a liveness probe in place of the health pings',
  sdkServer: 'there is no sidecar',
  counters: SDK_ONLY,
  lists: SDK_ONLY,
  players: 'the players prop asks the game itself for its count and capacity',
  eviction: 'protection lets a drain take idle servers at once, and occupied ones after protection.maxWait',
  range: 'all host ports come from portRanges.hostPort of the platform',
  restartPolicy: 'a container that ends is restarted; to retire a server, set its opsState to Kill',
  activeDeadlineSeconds: 'to retire a server, set its opsState to Kill',
  sync: 'the buffer is refilled as soon as a server is taken',
};
