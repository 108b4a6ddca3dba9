// What the SDK's sidecar and the game manager say to each other. A sidecar runs for as long as its game, so a later
// manager must still understand all of it. The sidecar loads this file, so it imports no schema.
import type { Lobby } from '../lobby';

/** The sidecar's token is for this audience, so the API server does not accept it. */
export const SDK_AUDIENCE = 'shardkit.dev/agones-sdk';
/** Where the sidecar finds its `token` and `ca.crt`. */
export const CREDENTIALS_PATH = '/var/run/secrets/shardkit';
export const CODE_PATH = '/v1/sdk/code';
/** A watch sends an empty line at least this often. */
export const HEARTBEAT_MS = 15_000;
/** A single call may be larger. */
export const MAX_BATCH_BYTES = 32 * 1024;

/** The prefix of the labels and annotations that a game sets. */
export const SDK_PREFIX = 'agones.dev/sdk-';
export const FLEET_LABEL = 'agones.dev/fleet';
export const LAST_ALLOCATED = 'agones.dev/last-allocated';

/** GET watches the server, as a `ServerView` on each line. POST takes a `Batch`, and returns a `BatchResult`. */
export function serverPath(namespace: string, name: string): string {
  return `/v1/sdk/namespaces/${namespace}/servers/${name}`;
}

/** What a game can change, apart from its state. */
export interface GameData extends Lobby {
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
}

export interface HealthSettings {
  readonly disabled: boolean;
  readonly periodSeconds: number;
  readonly failureThreshold: number;
  readonly initialDelaySeconds: number;
  readonly startupSeconds: number;
}

export type AgonesState = 'Scheduled' | 'Ready' | 'Reserved' | 'Allocated' | 'Shutdown' | 'Unhealthy';

/** A server as its game sees it. */
export interface ServerView extends GameData {
  readonly name: string;
  readonly namespace: string;
  /** The pod's, since names are reused. */
  readonly uid: string;
  readonly resourceVersion: string;
  readonly generation: number;
  readonly creationTime: string;
  readonly deletionTime?: string | undefined;
  readonly state: AgonesState;
  readonly address: string;
  readonly addresses: { type: string; address: string }[];
  readonly ports: { name: string; port: number }[];
  readonly health: HealthSettings;
  /** When the game's container started, if it runs. */
  readonly gameStart?: string | undefined;
  /** Changes with each allocation and each party that joins. Empty while there is none. */
  readonly allocation: string;
  /** The last call that is included. */
  readonly session?: string | undefined;
  readonly sequence?: number | undefined;
}

export type DataCall =
  | { call: 'SetLabel' | 'SetAnnotation'; key: string; value: string }
  | { call: 'UpdateCounter'; name: string; capacity?: number; count?: number; countDiff: number }
  | { call: 'UpdateList'; name: string; capacity?: number; values?: string[] }
  | { call: 'AddListValue' | 'RemoveListValue'; name: string; value: string }
  | { call: 'SetPlayerCapacity'; capacity: number };

/** `seen` is the view's `allocation` at the time of the call, so that a late call cannot end a newer one. */
export type StateCall =
  | { call: 'Ready'; seen: string }
  | { call: 'Reserve'; seen: string; seconds: number }
  | { call: 'Allocate' }
  | { call: 'Shutdown' }
  | { call: 'Unhealthy'; gameStart: string };

/** `sequence` rises by one with each call of a session. `time` is by the node's clock. */
export type SentCall = (DataCall | StateCall) & { sequence: number; time: string };

export interface Batch {
  readonly session: string;
  readonly calls: readonly SentCall[];
}

export interface BatchResult {
  readonly view: ServerView;
  readonly refused: readonly { readonly sequence: number; readonly message: string }[];
}

export function isDataCall(call: DataCall | StateCall): call is DataCall {
  return !['Ready', 'Reserve', 'Allocate', 'Shutdown', 'Unhealthy'].includes(call.call);
}
