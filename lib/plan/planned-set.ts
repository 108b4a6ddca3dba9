import type { PersistentVolumeClaim, PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { type GameServerSet, GameServerSets } from '../api/game-server-set';
import { type ExistingClaim, existingClaimsOf } from '../api/game-server-set/server-volumes';
import type { Custom, Kind } from '../api/schema/kind';
import { type StatefulSet, StatefulSets } from '../api/stateful-set';

type Named = { readonly metadata: ObjectMeta & { readonly name: string; readonly namespace: string } };

export type PlannedGameServerSet = GameServerSet & Named & { readonly kind: 'GameServerSet' };

/** A set of either kind, with its defaults filled in. */
export type PlannedSet = PlannedGameServerSet | (StatefulSet & Named & { readonly kind: 'StatefulSet' });

export function kindOf({ kind }: Pick<PlannedSet, 'kind'>): Kind<Custom<unknown, unknown>> {
  return kind === 'GameServerSet' ? GameServerSets : StatefulSets;
}

const FIELDS = {
  GameServerSet: {
    template: 'gameServerTemplate',
    reserved: 'spec.reserveGameServerIds',
    held: 'spec.shardkit.heldIds',
    claims: 'spec.gameServerTemplate.volumeClaimTemplates',
  },
  StatefulSet: {
    template: 'template',
    reserved: 'spec.reserveOrdinals',
    held: 'spec.shardkit.heldOrdinals',
    claims: 'spec.volumeClaimTemplates',
  },
};

/** The kind's names for the fields that both kinds have. */
export function fieldsOf({ kind }: PlannedSet): (typeof FIELDS)[PlannedSet['kind']] {
  return FIELDS[kind];
}

export function reservedBy(set: PlannedSet): (number | string)[] | undefined {
  return set.kind === 'GameServerSet' ? set.spec.reserveGameServerIds : set.spec.reserveOrdinals;
}

export function heldBy(set: PlannedSet): (number | string)[] | undefined {
  return set.kind === 'GameServerSet' ? set.spec.shardkit?.heldIds : set.spec.shardkit?.heldOrdinals;
}

export function templateOf(set: PlannedSet): PodTemplateSpec | undefined {
  return set.kind === 'GameServerSet' ? set.spec.gameServerTemplate : set.spec.template;
}

export function claimTemplatesOf(set: PlannedSet): PersistentVolumeClaim[] {
  return (set.kind === 'GameServerSet' ? set.spec.gameServerTemplate : set.spec)?.volumeClaimTemplates ?? [];
}

export const EXISTING_CLAIMS = 'spec.shardkit.existingClaims';

export function existingClaimsOfSet(set: PlannedSet | undefined): readonly ExistingClaim[] {
  return set?.kind === 'GameServerSet' ? existingClaimsOf(set.spec) : [];
}

export function withReplicas(set: PlannedSet, replicas: number | undefined): PlannedSet {
  return { ...set, spec: { ...set.spec, replicas } } as PlannedSet;
}
