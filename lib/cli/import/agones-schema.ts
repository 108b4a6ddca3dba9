import * as z from 'zod';
import { count, intOrString, stringMap, text } from '../../api/schema/fields';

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

/** An int64, which may be too large for an exact number. */
const amount = z.number().min(0);

const containers = z.array(z.looseObject({ name: text, ports: z.array(z.looseObject({})).optional() }));

export const fleet = z.looseObject({
  metadata: z.looseObject({ name: text }),
  spec: z.looseObject({
    replicas: z.int().min(0).optional(),
    strategy: z
      .looseObject({
        type: z.enum(['RollingUpdate', 'Recreate']).optional(),
        rollingUpdate: z.looseObject({ maxUnavailable: intOrString, maxSurge: intOrString }).partial().optional(),
      })
      .optional(),
    scheduling: z.enum(['Packed', 'Distributed']).optional(),
    template: z.looseObject({
      metadata,
      spec: z.looseObject({
        container: text.optional(),
        ports: z.array(port).optional(),
        health: z
          .looseObject({
            disabled: z.boolean(),
            periodSeconds: count,
            failureThreshold: count,
            initialDelaySeconds: count,
          })
          .partial()
          .optional(),
        sdkServer: z
          .looseObject({
            grpcPort: portNumber,
            httpPort: portNumber,
            logLevel: z.enum(['Info', 'Debug', 'Error', 'Trace']).optional(),
          })
          .optional(),
        counters: z.record(text, z.looseObject({ count: amount, capacity: amount }).partial()).optional(),
        lists: z.record(text, z.looseObject({ values: z.array(text), capacity: count }).partial()).optional(),
        players: z.looseObject({ initialCapacity: count.optional() }).optional(),
        eviction: z.looseObject({ safe: z.enum(['Never', 'OnUpgrade', 'Always']).optional() }).optional(),
        template: z.looseObject({
          metadata,
          spec: z.looseObject({ containers: containers.min(1), initContainers: containers.optional() }),
        }),
      }),
    }),
  }),
});
export type Fleet = z.infer<typeof fleet>;

const capacityPolicy = z.looseObject({
  key: text,
  bufferSize: intOrString,
  minCapacity: amount.optional(),
  maxCapacity: amount,
});

const policy = z.looseObject({
  id: text.optional(),
  type: text,
  buffer: z
    .looseObject({ bufferSize: intOrString, minReplicas: count.optional(), maxReplicas: z.int().min(1) })
    .optional(),
  counter: capacityPolicy.optional(),
  list: capacityPolicy.optional(),
  webhook: z.unknown().optional(),
  get schedule() {
    return schedule.optional();
  },
  get chain() {
    return z.array(policy).optional();
  },
});
export type ScalingPolicy = z.infer<typeof policy>;

const schedule = z.looseObject({
  between: z.looseObject({ start: text, end: text }).partial().optional(),
  activePeriod: z.looseObject({ timezone: text, startCron: text, duration: text }).partial().optional(),
  get policy() {
    return policy;
  },
});

export const autoscaler = z.looseObject({ spec: z.looseObject({ fleetName: text, policy }) });
export type Autoscaler = z.infer<typeof autoscaler>;

/** What to do in place of a field that has no equivalent. */
export const ALTERNATIVES: Readonly<Record<string, string>> = {
  allocationOverflow: 'the game of a server that is waited for sees the annotation shardkit.dev/drain',
  priorities: 'set deletionPriority on a server, or from a service quality',
  range: 'all host ports come from portRanges.hostPort of the platform',
  restartPolicy: 'a game that exits outside a match is restarted, and must call Ready() again',
  activeDeadlineSeconds: 'to retire a server, have its game call Shutdown()',
  sync: 'the buffer is refilled as soon as a server is taken',
};
