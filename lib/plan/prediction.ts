// The contents of a plan. `shardkit plan -o json` prints these types, so their fields are public API.
import type { StartWait } from '../api/stateful-set/start-order';

/** A field of the set's manifest. Values are given only where they cannot be secret: counts, ids, images, resources. */
export interface FieldChange {
  readonly field: string;
  readonly from?: string | undefined;
  readonly to?: string | undefined;
}

/**
 * `update` is in place. `keep` leaves a server on an old template as the spec asks, and `blocked` because it cannot be
 * updated.
 */
export type PlanAction = 'start' | 'stop' | 'update' | 'recreate' | 'keep' | 'blocked';

export type AddressChange = 'kept' | 'changes' | 'hostMayChange' | 'mayChange' | 'lost' | 'new';

/** What only a plan against a live cluster knows about a server. */
export interface LiveServer {
  readonly id: number;
  readonly opsState?: string | undefined;
  readonly players?: number | undefined;
  readonly address?: string | undefined;
  /**
   * Set for a protected server. If the change is applied now, it is disrupted when it empties, or at this time at the
   * latest.
   */
  readonly waitsUntil?: string | undefined;
  /** What becomes of the image and resources set on its GameServer. */
  readonly overrides?: 'kept' | 'lost' | undefined;
}

export interface StepEffect {
  readonly action: PlanAction;
  readonly causes: readonly FieldChange[];
  /** A reason that is not a field of the manifest. */
  readonly reason?: string | undefined;
  /** The containers that an update in place restarts. */
  readonly restarts?: readonly string[] | undefined;
  /** The containers that start, or get their new image, only once others are ready. */
  readonly waits?: readonly StartWait[] | undefined;
  readonly address?: AddressChange | undefined;
  /** The lifecycle hook that holds these servers first. */
  readonly hook?: 'preDelete' | 'inPlaceUpdate' | undefined;
}

/** Servers that get the same action for the same causes. */
export interface PlanStep extends StepEffect {
  readonly ids: number[];
  readonly servers?: LiveServer[] | undefined;
}

/** The claims `<template>-<set>-<id>`. An abandoned one stays, while the server that takes its place starts empty. */
export interface VolumeChange {
  readonly fate: 'deleted' | 'abandoned' | 'kept' | 'grown';
  readonly template: string;
  /** Set for an existing claim. `template` then holds the name of its volume. */
  readonly claimName?: string;
  readonly ids: readonly number[];
  readonly causes: readonly FieldChange[];
}

export const RISKS = ['restart', 'data-loss'] as const;
export type Risk = (typeof RISKS)[number];

export interface PlanWarning {
  readonly reason: string;
  readonly message: string;
  /** What may happen although the steps do not show it. */
  readonly risks?: readonly Risk[];
}

export interface Prediction {
  readonly steps: readonly PlanStep[];
  readonly volumes: readonly VolumeChange[];
  readonly warnings: readonly PlanWarning[];
}

export interface SetPlan extends Prediction {
  /** The folder of its cluster, in a plan of several. */
  readonly folder?: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly change: 'create' | 'update' | 'delete' | 'refused';
  /** False when the manifests leave the count to the cluster. The ids are then only a sample. */
  readonly idsKnown: boolean;
  readonly refusals: readonly { readonly field: string; readonly message: string }[];
}

/** Whether the step stops or restarts a container. */
export function disturbs({ action, restarts = [] }: StepEffect): boolean {
  return action === 'stop' || action === 'recreate' || restarts.length > 0;
}

export function risksOf({ steps, volumes, warnings }: Prediction): Risk[] {
  const certain = {
    restart: steps.some(disturbs),
    'data-loss': volumes.some(({ fate }) => fate === 'deleted' || fate === 'abandoned'),
  };
  return RISKS.filter((risk) => certain[risk] || warnings.some(({ risks }) => risks?.includes(risk)));
}
