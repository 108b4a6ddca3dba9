import type { ServiceSpec } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { withWorkloadOwner } from '../api/game-server-set/workload-owner';
import { apiVersionOf, type KubeObject, type Resource, type Stored } from '../api/kubernetes/object';
import { controllerOf } from '../api/kubernetes/ownership';
import { Services } from '../api/kubernetes/resources';
import { StatefulSets } from '../api/stateful-set';
import { digestOf, sameJson } from '../support/equality';
import { type JsonObject, parsedJson } from '../support/json';
import type { AssignedPort } from './allocator';
import { NetworkKey } from './keys';
import { type DesiredObject, type NetworkPending, stuck, waiting } from './provider';
import type { StringMap } from './settings/setting';

// Compares the objects that a network needs with those that exist.

export type ExistingObject = Stored<KubeObject & { spec?: object }>;

export type ObjectWrite =
  | { readonly verb: 'create'; readonly resource: Resource; readonly object: KubeObject & { spec: object } }
  | { readonly verb: 'patch'; readonly resource: Resource; readonly object: ExistingObject; readonly patch: object }
  | { readonly verb: 'delete'; readonly resource: Resource; readonly object: ExistingObject };

export interface Ownership {
  readonly namespace: string;
  /** The desired controller owner. */
  readonly owner: OwnerReference | undefined;
  /** The second owner of an object that a set owns. */
  readonly workloadOwner?: OwnerReference | undefined;
  /** The current pod and set. The controller may change an object that either of them owns. */
  readonly allowedOwners: readonly Pick<OwnerReference, 'kind' | 'name' | 'uid'>[];
  readonly labels: StringMap;
}

export interface ObjectComparison {
  readonly write?: ObjectWrite;
  /** Absent if the object already works as desired, even if our bookkeeping annotations still need a write. */
  readonly pending?: NetworkPending;
}

export function compare(
  wanted: DesiredObject,
  existing: ExistingObject | undefined,
  ownership: Ownership,
): ObjectComparison {
  const { resource, name, spec } = wanted;
  const what = `${resource.kind} ${name}`;
  const obstacle = existing && obstacleIn(resource, existing, ownership);
  if (obstacle) return { pending: obstacle };
  if (!spec) return existing ? {} : { pending: waiting('Creating', `${what} cannot be made yet`) };

  const labels = { ...wanted.labels, ...ownership.labels };
  const annotations = { ...wanted.annotations, ...recordsOf(wanted, spec) };
  const { owner, workloadOwner, namespace } = ownership;
  const owners = existing?.metadata.ownerReferences ?? [];
  const isReparented = owner && controllerOf(existing ?? {})?.uid !== owner.uid;
  const kept = (): OwnerReference[] =>
    owners.filter(({ controller, kind }) => !controller && kind !== StatefulSets.kind);
  const ownerReferences = withWorkloadOwner(isReparented ? [owner, ...kept()] : owners, workloadOwner);
  if (!existing) {
    const metadata = { name, namespace, labels, annotations, ...(ownerReferences.length > 0 && { ownerReferences }) };
    const object = { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata, spec };
    return { write: { verb: 'create', resource, object }, pending: waiting('Creating', `${what} is being made`) };
  }

  const { metadata } = existing;
  const earlier = fieldsOf(existing);
  const specPatch = changes(spec, existing.spec, earlier.spec);
  const patch = {
    metadata: {
      labels: changes(labels, metadata.labels, earlier.labels),
      annotations: changes(annotations, metadata.annotations, earlier.annotations),
      ownerReferences: ownerReferences === owners ? undefined : ownerReferences,
    },
    spec: specPatch && resource === Services ? servicePatch(specPatch, spec, existing.spec ?? {}) : specPatch,
  };
  if (!specPatch && Object.values(patch.metadata).every((change) => change === undefined)) return {};
  const harmless = ['publishNotReadyAddresses', ...(wanted.harmless ?? [])];
  const changed = { ...specPatch, ...changes(wanted.annotations ?? {}, metadata.annotations, []) };
  const differs = Object.keys(changed).some((key) => !harmless.includes(key));
  return {
    write: { verb: 'patch', resource, object: existing, patch },
    ...(differs && { pending: waiting('Updating', `${what} is being brought in line with the settings`) }),
  };
}

/** The reason why the controller must not change an existing object, if there is one. */
export function obstacleIn(
  { kind }: Resource,
  object: ExistingObject,
  { allowedOwners }: Ownership,
): NetworkPending | undefined {
  const what = `${kind} ${object.metadata.name}`;
  const owner = controllerOf(object);
  const sameNamedOwner = allowedOwners.find(
    (candidate) => candidate.kind === owner?.kind && candidate.name === owner.name,
  );
  // Our objects lose their owner reference when the owner is deleted with `--cascade=orphan`.
  const ours = owner ? sameNamedOwner !== undefined : object.metadata.annotations?.[NetworkKey.fields] !== undefined;
  if (!ours) {
    const whose = owner ? `belongs to ${owner.kind} ${owner.name}` : 'was made by someone else';
    return stuck('NameTaken', `${what} ${whose}, and is left alone; delete or rename it, or rename the set`);
  }
  if (object.metadata.deletionTimestamp || sameNamedOwner?.uid !== owner?.uid) {
    return waiting('AwaitingRemoval', `an earlier ${what} is not gone yet`);
  }
  return undefined;
}

export function assignedPortsOf({ metadata }: KubeObject): AssignedPort[] {
  const listed = parsedJson(metadata?.annotations?.[NetworkKey.holds]);
  const isAssignedPort = (item: Partial<AssignedPort> | null): item is AssignedPort =>
    typeof item?.balancer === 'string' && typeof item.port === 'number' && typeof item.slot === 'string';
  return Array.isArray(listed) ? listed.filter(isAssignedPort) : [];
}

function recordsOf({ labels = {}, annotations = {}, hashKey, holds }: DesiredObject, spec: object): StringMap {
  const fields = { labels: Object.keys(labels), annotations: Object.keys(annotations), spec: definedKeys(spec) };
  if (holds) fields.annotations.push(NetworkKey.holds);
  return {
    [NetworkKey.fields]: Object.entries(fields)
      .flatMap(([part, keys]) => keys.map((key) => `${part}:${key}`))
      .join(','),
    ...(hashKey && { [hashKey]: digestOf([annotations, spec]) }),
    ...(holds && { [NetworkKey.holds]: JSON.stringify(holds) }),
  };
}

function fieldsOf({ metadata }: ExistingObject): Record<'labels' | 'annotations' | 'spec', string[]> {
  const fields = metadata.annotations?.[NetworkKey.fields]?.split(',') ?? [];
  const within = (part: string): string[] =>
    fields.filter((field) => field.startsWith(`${part}:`)).map((field) => field.slice(part.length + 1));
  return { labels: within('labels'), annotations: within('annotations'), spec: within('spec') };
}

function definedKeys(fields: object): string[] {
  return Object.keys(fields).filter((key) => (fields as JsonObject)[key] !== undefined);
}

/** A merge patch that sets the wanted keys, and removes those that we wrote earlier and no longer want. */
function changes(wantedFields: object, actualFields: object = {}, earlier: readonly string[]): JsonObject | undefined {
  const [wanted, actual] = [wantedFields as JsonObject, actualFields as JsonObject];
  const patch: JsonObject = {};
  for (const key of earlier) if (wanted[key] === undefined && actual[key] !== undefined) patch[key] = null;
  for (const key of definedKeys(wanted)) {
    if (!(key === 'selector' ? sameJson : covers)(actual[key], wanted[key])) patch[key] = wanted[key];
  }
  return Object.keys(patch).length > 0 ? patch : undefined;
}

/** Whether `actual` contains all of `wanted`, ignoring defaulted fields. An `undefined` field must be absent. */
function covers(actual: unknown, wanted: unknown): boolean {
  if (typeof wanted !== 'object' || wanted === null) return actual === wanted;
  if (typeof actual !== 'object' || actual === null) return false;
  if (Array.isArray(wanted) && (actual as unknown[]).length !== wanted.length) return false;
  return Object.entries(wanted).every(([key, value]) => covers((actual as JsonObject)[key], value));
}

function servicePatch(patch: JsonObject, wanted: ServiceSpec, actual: ServiceSpec): JsonObject {
  const dropped = Object.keys(actual.selector ?? {}).map((key) => [key, null]);
  // A merge patch replaces the whole list of ports. Copy each nodePort, or the API server might assign another.
  const ports = wanted.ports?.map((port) => {
    const before = actual.ports?.find((old) => old.port === port.port && old.protocol === port.protocol);
    return wanted.type === 'ClusterIP' ? port : { ...port, nodePort: before?.nodePort };
  });
  return {
    ...patch,
    ...(patch.selector !== undefined && { selector: { ...Object.fromEntries(dropped), ...wanted.selector } }),
    ...(patch.ports !== undefined && { ports }),
  };
}
