import * as z from 'zod';
import { count, int64, optional, text, time } from '../schema/fields';

export const SDK_DEFAULTS = { grpcPort: 9357, httpPort: 9358 } as const;
export const HEALTH_DEFAULTS = {
  disabled: false,
  periodSeconds: 5,
  failureThreshold: 3,
  initialDelaySeconds: 5,
  startupSeconds: 120,
} as const;

const portNumber = z.int().min(1).max(65535).meta({ format: 'int32' });
const PORT = 'must be a port number, or "SameAsHost"';

export const agonesSdk = z.strictObject({
  grpcPort: optional(portNumber.min(1024), 'Default 9357.'),
  httpPort: optional(portNumber.min(1024), "Default 9358. Unreal's SDK knows no other."),
  logLevel: optional(z.enum(['debug', 'info', 'error']), 'debug logs every call. Default info.'),
  health: optional(
    z.strictObject({
      disabled: optional(z.boolean(), 'The game need not call Health. Default false.'),
      periodSeconds: optional(count.min(1).max(86_400), 'A ping is due this often. Default 5.'),
      failureThreshold: optional(count.min(1), 'Missed pings in a row that replace the server. Default 3.'),
      initialDelaySeconds: optional(count, "No ping is due for this long after the game's start. Default 5."),
      startupSeconds: optional(count, 'The same for a game that has not called Ready yet. Default 120.'),
    }),
    'When a silent game is replaced.',
  ),
  ports: optional(
    z
      .array(
        z.strictObject({
          name: text.describe('The name that the game sees.'),
          port: z
            .union([portNumber, z.string().regex(/^SameAsHost$/, PORT)], PORT)
            .describe('The container port, or SameAsHost.'),
          protocol: optional(z.enum(['UDP', 'TCP', 'TCPUDP']), 'Default UDP. TCPUDP gives <name>-tcp and <name>-udp.'),
        }),
      )
      .max(100),
    "The ports in the game's status, in order. Default: those of the pod, by their own names.",
  ),
});
export type AgonesSdk = z.infer<typeof agonesSdk>;

/** What the game has told the SDK, on its GameServer. */
export const sdkState = z.strictObject({
  pod: text.describe('The UID of the pod that called.'),
  time: optional(time, "Its last call that changed anything, by its node's clock."),
  readyTime: optional(time, 'When it called Ready, Reserve or Allocate, by the same clock.'),
  reservedUntil: optional(time, 'When a reservation ends.'),
  ended: optional(z.enum(['Shutdown', 'Unhealthy', 'Restarted']), 'Why the pod is to be replaced.'),
  readyAfter: optional(text, 'The allocation that ends once the parties that it expects have timed out.'),
  lastAllocated: optional(text, 'When the last allocation was made, once the game has ended it.'),
  keptKeys: optional(z.array(text), 'The labels and annotations that ended allocations have left.'),
  session: optional(text, "Names the sidecar's process."),
  sequence: optional(int64, 'The last of its calls that was applied, so that none is applied twice.'),
});
export type SdkState = z.infer<typeof sdkState>;
