import type { Node, Pod, PodSpec } from 'kubernetes-types/core/v1';
import type { Cause } from '../api/kubernetes/conditions';
import type { Address } from '../api/game-server/schema';
import type { MetadataPatch } from '../api/kubernetes/metadata-patch';
import type { KubeObject, Resource, Stored } from '../api/kubernetes/object';
import type { Demand, Grant, Holding } from './allocator';
import type { NetworkProviderName, ProviderConfig } from './config';
import type { Settings, StringMap, ValuesOf } from './settings/setting';

/** A game server, as its pod tells of it. */
export interface Server {
  readonly name: string;
  readonly namespace: string;
  readonly set: string;
  readonly id: number;
  readonly pod: Pod;
  readonly disabled: boolean;
}

/** The cluster, read from caches. */
export interface Lookup {
  /** In the namespace of the server or set, unless another is named. */
  find<T extends KubeObject>(resource: Resource<T>, name: string, namespace?: string): Stored<T> | undefined;
  /** Whether the cluster has the kind at this version. */
  serves(resource: Resource): boolean;
}

export interface Scene<V> extends Lookup {
  readonly server: Server;
  readonly settings: V;
  readonly config: ProviderConfig;
  readonly node: Node | undefined;
}

/** A scene in which the provider's `demand`, if it has one, is met. */
export interface GrantedScene<V> extends Scene<V> {
  readonly grant: Grant;
}

export interface SetScene<V> extends Lookup {
  readonly set: { readonly name: string; readonly namespace: string; readonly highestId: number };
  readonly settings: V;
}

/** An object that a network needs. Only the fields named here are ours; the rest of it is left alone. */
export interface Wanted {
  readonly resource: Resource;
  readonly name: string;
  readonly labels?: StringMap;
  readonly annotations?: StringMap;
  /** Left out while the object cannot be described yet. One that exists then stays as it is. */
  readonly spec?: object;
  /** The annotation that gets a digest of the spec. */
  readonly hashKey?: string;
  /** The claimed ports that it listens on. They are not freed before it is gone. */
  readonly holds?: readonly Holding[];
  /** Among a set's objects: it outlives the set. */
  readonly ownerless?: boolean;
  /** Among a set's objects: it is made ahead for this server, which then looks after it. */
  readonly aheadFor?: string;
}

export interface Addresses {
  readonly internal: readonly Address[];
  readonly external: readonly Address[];
}

/** Why there is no address. */
export interface Pending extends Cause {
  /** Waiting will not help. */
  readonly stuck?: boolean;
}

export function waiting(reason: string, message: string): Pending {
  return { reason, message };
}

export function stuck(reason: string, message: string): Pending {
  return { reason, message, stuck: true };
}

export function notInstalled({ kind, group, version }: Resource): Pending {
  return stuck(
    'KindNotInstalled',
    `the cluster has no ${kind} (${group}/${version}); install the controller that defines it`,
  );
}

/** A network type. It says what a server needs and how to read its address back, and does nothing itself. */
export interface Provider<S extends Settings = Settings, V = ValuesOf<S>> {
  /** The `networkType`. */
  readonly type: string;
  /** Its method on `Network`. */
  readonly factory: string;
  readonly vendor: NetworkProviderName;
  readonly summary: string;
  readonly settings: S;
  /** The state before the first address. @default 'NotReady' */
  readonly firstState?: 'Waiting';
  /** An address is withdrawn when the network stops being Ready. */
  readonly forgetsAddresses?: boolean;
  /** How `networkDisabled` cuts traffic, for a type that can. */
  readonly disabling?: string;
  /** Kinds that it writes, and kinds that it only reads. They yield the watches and the rights. */
  readonly owns?: readonly Resource[];
  readonly reads?: readonly Resource[];
  /** Annotations and labels by which a Service, whoever made it, names the load balancer that it listens on. */
  readonly balancerKeys?: readonly string[];
  /** Whether the set, not the pod, owns a server's objects. @default - the `fixed` setting */
  outlivesPod?(settings: V): boolean;
  /** Whether a recreated pod has the address of the last. @default - whether its objects outlive the pod */
  keepsAddress?(settings: V): boolean;
  /** Rules across settings. Messages follow `networkConf`. */
  check?(settings: V, pod: PodSpec | undefined): { errors?: string[]; warnings?: string[] };
  /** Changes a pod before it is created. `drawHostPorts` gives distinct ports of a node. */
  shape?(server: Server, settings: V, drawHostPorts: (count: number) => readonly number[]): Pod;
  /** Ports that must be claimed on a load balancer first. */
  demand?(scene: Scene<V>): Demand | Pending | undefined;
  objects?(scene: GrantedScene<V>): Wanted[];
  /** Objects of the whole set. They follow the set's settings, where a server's follow its pod's. */
  sharedObjects?(scene: SetScene<V>): Wanted[];
  /** Services that lead to many servers, for `AllowNotReadyContainers`. */
  sharedServices?(settings: V): readonly string[];
  /** What to delete before the set may go, in order, each found by a label that names the set. */
  teardown?(settings: V): readonly { readonly resource: Resource; readonly label: string }[];
  /** Labels and annotations to keep on the pod. */
  marks?(scene: GrantedScene<V>): MetadataPatch;
  /** A refusal by the vendor, which explains more than the objects that are missing because of it. */
  failure?(scene: GrantedScene<V>): Pending | undefined;
  /** Called once the pod has an IP and its objects are as wanted. */
  addresses(scene: GrantedScene<V>): Addresses | Pending;
}

/** A provider whose settings are not known statically. */
export type AnyProvider = Provider<Settings, Readonly<Record<string, unknown>>>;

export function defineProvider<S extends Settings>(provider: Provider<S>): Provider<S> {
  return provider;
}

/** A list of the messages that apply. */
export function messages(...candidates: (string | false | undefined)[]): string[] {
  return candidates.filter((message) => typeof message === 'string');
}
