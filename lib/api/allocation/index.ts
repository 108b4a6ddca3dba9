import * as z from 'zod';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { parsedAs } from '../../support/json';
import { SDK_PREFIX } from '../agones-sdk/protocol';
import { address, type GameServer } from '../game-server';
import { SYNC_PREFIX } from '../game-server/keys';
import { isDnsLabel, isLabelKey } from '../kubernetes/names';
import type { KubeObject } from '../kubernetes/object';
import { controllerOf } from '../kubernetes/ownership';
import { isEmptySelector } from '../kubernetes/selector';
import { boundsErrors, counterRequest, listRequest, lobbyFields } from '../lobby/schema';
import { labelErrors } from '../pod-template/validation';
import { labelSelector, optional, stringMap, text } from '../schema/fields';
import { strictSelectorErrors } from '../schema/selector-validation';
import { schemaErrors } from '../schema/validate';

export const ALLOCATOR = {
  service: 'kruise-game-allocator',
  portName: 'allocator',
  port: 8443,
  secret: 'kruise-game-allocator-certs',
  /** Holds `ca.crt`, in the manager's namespace and in each one that has a set. */
  configMap: 'shardkit-allocator',
  /** Callers need `create` on this subresource of gameserversets. */
  subresource: 'allocate',
} as const;

/** On an allocated server and its pod: its `AllocationRecord`, as JSON. */
export const ALLOCATION_ANNOTATION = 'shardkit.dev/allocation';
/** On a pod under protection: the id of its last allocation. */
export const ALLOCATION_ID_ANNOTATION = 'shardkit.dev/last-allocation';
/** On an allocated server: a digest of the request's key. */
export const REQUEST_LABEL = 'shardkit.dev/request';
/** On a set: when a caller outside the manager last found no idle server. Changing it wakes the autoscaler. */
export const DEMAND_ANNOTATION = 'shardkit.dev/demand';

export const LONGEST_WAIT_SECONDS = 600;
export const LARGEST_REQUEST_BYTES = 64 * 1024;

export const allocationRequest = z.strictObject({
  set: optional(text, 'The GameServerSet to take from. Give this, selectors, or both.'),
  selectors: optional(
    z.array(labelSelector).min(1).max(16),
    "Selectors of servers' labels. The first that finds an idle server wins.",
  ),
  key: optional(
    text.min(1).max(256),
    'Repeating a key in a namespace gives the same server, until that is released or ends.',
  ),
  labels: optional(stringMap, 'Put on the server and its pod as gs-sync/<key>.'),
  annotations: optional(stringMap, 'Put on the server and its pod as gs-sync/<key>.'),
  placement: optional(
    z.enum(['Pack', 'Spread']),
    "Pack fills the busiest node and the fullest lobby first; Spread the least busy. Default: the set's, or Pack.",
  ),
  seats: optional(z.int().min(1), 'Seats for one party, on a server that other parties may share.'),
  counters: optional(
    z.record(text, counterRequest),
    'Selects and changes counters, by name. The server may be in use.',
  ),
  lists: optional(z.record(text, listRequest), 'The same for lists.'),
  backfill: optional(z.boolean(), 'With seats, counters or lists: also joins a server that was allocated whole.'),
  waitSeconds: optional(z.number().min(0).max(LONGEST_WAIT_SECONDS), 'How long to wait for an idle server. Default 0.'),
  joinTimeoutSeconds: optional(
    z.int().min(1).max(86_400),
    'Releases the server unless a player is counted, or the allocation is confirmed, within this time. Default: never. A party loses its seats instead, by default after 120 s where the game reports players.',
  ),
});
/** Which server is wanted: `set` or `selectors`, with `key`, `labels`, `annotations`, `placement`, `seats`, `counters`, `lists`, `backfill`, `waitSeconds` and `joinTimeoutSeconds`. */
export type AllocationRequest = z.infer<typeof allocationRequest>;

export const allocation = z.strictObject({
  id: text.describe("Names this one allocation of the server, or this party's part in it."),
  name: text.describe('The GameServer.'),
  namespace: text.describe('Its namespace.'),
  set: text.describe('Its GameServerSet.'),
  node: optional(text, 'Its node.'),
  address: optional(text, 'host:port of its first port, or host/path behind an HTTP route.'),
  addresses: z.array(address).describe("Where players connect. In a set with no network, the pod's own address."),
  ports: optional(
    z.array(z.strictObject({ name: text, port: z.int() })),
    'With the Agones SDK: the ports as the game sees them.',
  ),
  ...lobbyFields,
});
/** A server that was handed out: `id`, `name`, `namespace`, `set`, `node`, `address` and `addresses`, and any `ports`, `counters` and `lists`. */
export type Allocation = z.infer<typeof allocation>;

export const ALLOCATION_ACTIONS = {
  confirm: 'Says that the match has begun, so that the allocation no longer expires.',
  release: 'Makes the server idle again, and takes off what the allocation attached. For a party, frees its seats.',
  end: "Sets the server to Kill. It takes no party's id.",
} as const;
export type AllocationAction = keyof typeof ALLOCATION_ACTIONS;

export const actionRequest = z.strictObject({
  id: optional(
    text,
    'Acts only if the server is still under this allocation. Without it, a repeated call could hit the next match.',
  ),
});

/** Why a request failed, and its HTTP status. */
export const REFUSALS = {
  Invalid: { status: 400, meaning: 'The request is wrong; the message says where.' },
  Unauthenticated: { status: 401, meaning: 'The token is missing or not valid.' },
  Forbidden: { status: 403, meaning: 'The caller may not allocate here.' },
  NotFound: { status: 404, meaning: 'There is no such set, or no such allocation.' },
  Contended: { status: 409, meaning: 'There were idle servers, but others got them first. Try again at once.' },
  TooLarge: { status: 413, meaning: `The body is over ${LARGEST_REQUEST_BYTES / 1024} KiB.` },
  Exhausted: { status: 429, meaning: 'No server is idle. Wait, or grow the set.' },
  Unavailable: {
    status: 503,
    meaning: 'No manager leads, or the cluster did not answer. Try again with the same key.',
  },
} as const;
/** Why a request failed, such as `Exhausted`, `Contended`, `Forbidden` or `Unavailable`. */
export type RefusalReason = keyof typeof REFUSALS;

/** A request that failed. Its `reason` says why. */
export class AllocationError extends Error {
  /** For stack traces. */
  override readonly name = 'AllocationError';

  constructor(
    readonly reason: RefusalReason,
    message: string,
  ) {
    super(message);
  }
}

const join = z.object({
  id: text,
  /** The digest of the request's key. */
  key: text.optional(),
  /** The seats that are promised, and not yet taken. */
  seats: z.int(),
  /** When the join is dropped. */
  expires: text.optional(),
  /** What is taken back when it is. */
  added: z.object({ counters: z.record(text, z.int()), lists: z.record(text, z.array(text)) }).optional(),
  /** `expires` alone does not take back what was added. */
  keeps: z.literal(true).optional(),
});
export type Join = z.infer<typeof join>;

const record = z.object({
  id: text,
  time: text,
  /** When the server is released unless a player has joined. */
  expires: text.optional(),
  /** Under protection, the UID of the allocated pod. No caller gets a response until that pod carries this id. */
  pod: text.optional(),
  /** The UID of the pod that runs the match. The allocation ends when that pod's game exits. */
  host: text.optional(),
  /** Somebody set the server to Allocated without the allocator. */
  scripted: z.literal(true).optional(),
  /** The label and annotation keys that the allocation added. */
  labels: z.array(text).optional(),
  annotations: z.array(text).optional(),
  /** A retry of the request has been given this server, so the first attempt may no longer roll the allocation back. */
  repeated: z.literal(true).optional(),
  /** The game called Allocate of the Agones SDK. */
  byGame: z.literal(true).optional(),
  /** Further parties may join. */
  shared: z.literal(true).optional(),
  joins: z.array(join).optional(),
  /** When the last party joined. */
  joined: text.optional(),
  /** The seats that were taken when `joins` was written. */
  seen: z.int().optional(),
});
export type AllocationRecord = z.infer<typeof record>;

const parsedRecords = new WeakMap<object, { text: string; record: AllocationRecord }>();

export function allocationOn({ metadata }: KubeObject): AllocationRecord | undefined {
  const annotations = metadata?.annotations;
  if (!annotations?.[ALLOCATION_ANNOTATION]) return undefined;
  // Memoised, since a request for seats reads the record of every lobby in its set.
  const known = parsedRecords.get(annotations);
  if (known?.text === annotations[ALLOCATION_ANNOTATION]) return known.record;
  const parsed = parsedAs(record, annotations[ALLOCATION_ANNOTATION]);
  if (parsed?.joined) parsedRecords.set(annotations, { text: annotations[ALLOCATION_ANNOTATION], record: parsed });
  return parsed;
}

/** The allocation that a server is under. A game may move on to an opsState of its own during the match. */
export function liveAllocationOn(server: GameServer): AllocationRecord | undefined {
  const over = ['None', 'Kill', 'WaitToBeDeleted'].includes(server.spec.opsState ?? 'None');
  // A server that outlives its pod stays Allocated until that has gone, so it must stay possible to release it.
  const isGoing = server.status?.currentState === 'Deleting' && controllerOf(server)?.kind !== 'GameServerSet';
  return over || isGoing ? undefined : allocationOn(server);
}

/** Prefixes each key with `gs-sync/`. Only such keys reach the game, and no controller reads them. Keys that a game can set itself through the Agones SDK stay as they are. */
export function withSyncPrefix(entries: Readonly<Record<string, string>> = {}): Record<string, string> {
  const prefixed = (key: string): string =>
    [SYNC_PREFIX, SDK_PREFIX].some((prefix) => key.startsWith(prefix)) ? key : SYNC_PREFIX + key;
  return Object.fromEntries(Object.entries(entries).map(([key, value]) => [prefixed(key), value]));
}

export function requestErrors(request: unknown): FieldError[] {
  const shape = schemaErrors(allocationRequest, request);
  if (shape.length > 0) return shape;
  const { set, selectors, labels, annotations, seats, counters, lists, backfill } = request as AllocationRequest;
  const badKeys = Object.keys(withSyncPrefix(annotations)).filter((key) => !isLabelKey(key));
  return [
    ...errorIf(set === undefined && !selectors, ['set'], 'is required, unless selectors are given'),
    ...errorIf(set !== undefined && !isDnsLabel(set), ['set'], `must be the name of a set, got ${JSON.stringify(set)}`),
    ...(selectors ?? []).flatMap((selector, index) =>
      isEmptySelector(selector) ? [] : under(['selectors', index], strictSelectorErrors(selector)),
    ),
    ...errorIf(backfill && (seats ?? counters ?? lists) === undefined, ['backfill'], 'needs seats, counters or lists'),
    ...Object.entries({ counters, lists }).flatMap(([field, entries = {}]) =>
      Object.entries(entries).flatMap(([name, bounds]) => under([field, name], boundsErrors(bounds))),
    ),
    ...under(['labels'], labelErrors(withSyncPrefix(labels))),
    ...badKeys.map((key) => ({
      path: ['annotations', key],
      message: 'must be at most 63 letters, digits, "-", "_" and "." after gs-sync/',
    })),
  ];
}
