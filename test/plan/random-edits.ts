import { gameServerSetManifest } from '../support/manifests';
import { claimTemplate, parallelSet } from '../support/stateful-sets';

/** All that varies in a set that is edited at random. */
export interface Design {
  readonly kind: 'GameServerSet' | 'StatefulSet';
  readonly name: string;
  readonly protection: boolean;
  /** Its servers get an opsState and priorities between edits. */
  readonly played: boolean;
  readonly storage: boolean;
  readonly reservesIds: boolean;
  readonly replicas?: number;
  readonly reserved?: number[];
  readonly held?: number[];
  readonly game: number;
  readonly sidecar: number;
  readonly label: number;
  readonly env: number;
  readonly policy: string;
  readonly partition: number;
  readonly paused: boolean;
}

/** The same numbers for the same seed. */
export function randomOf(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: <T>(items: readonly T[]): T => items[below(items.length)] };
}

export function firstDesign(seed: number): Design {
  const kind = seed % 4 === 0 ? 'StatefulSet' : 'GameServerSet';
  const fixed = {
    played: kind === 'GameServerSet' && seed !== 7,
    protection: seed % 4 === 1,
    storage: seed % 3 === 1,
    reservesIds: seed % 4 === 2,
  };
  const template = { game: 0, sidecar: 0, label: 0, env: 0 };
  return {
    kind,
    name: `seed${seed}`,
    ...fixed,
    ...template,
    replicas: 3,
    policy: 'InPlaceIfPossible',
    partition: 0,
    paused: false,
  };
}

/** Makes one edit of the template, one of the ids, and sometimes one of the strategy. */
export function edited(design: Design, { below, pick }: ReturnType<typeof randomOf>): Design {
  const part = pick(['game', 'game', 'sidecar', 'label', 'env'] as const);
  const ids = pick<Partial<Design>>([
    { replicas: 1 + below(5) },
    { replicas: 1 + below(5) },
    { replicas: undefined, reserved: undefined },
    { reserved: [below(4)] },
    { held: design.held ? undefined : [below(3)] },
  ]);
  const strategy = pick<Partial<Design>>([
    {},
    { partition: 0, paused: false },
    { partition: 1 + below(2), paused: false },
    { paused: !design.paused },
    { policy: design.policy === 'ReCreate' ? 'InPlaceIfPossible' : 'ReCreate' },
  ]);
  // Each field alternates between two values, so some edits are rollbacks.
  return { ...design, [part]: (design[part] + 1) % 2, ...ids, ...strategy };
}

export function manifestOf(design: Design) {
  const { name, replicas, reserved, held, policy, partition, paused } = design;
  const containers = [
    {
      name: 'game',
      image: `registry.example.com/game:${design.game}`,
      env: [{ name: 'MAP', value: `map${design.env}` }],
    },
    { name: 'sidecar', image: `registry.example.com/sidecar:${design.sidecar}` },
  ];
  const pod = { replicas, podSpec: { containers }, podLabels: { season: `s${design.label}` } };
  const rollingUpdate = { podUpdatePolicy: policy, partition, paused, maxUnavailable: 5 };
  const volumeClaimTemplates = design.storage ? [claimTemplate()] : undefined;
  const persistentVolumeClaimRetentionPolicy = { whenScaled: 'Delete' };
  if (design.kind === 'StatefulSet') {
    const spec = { reserveOrdinals: reserved, shardkit: held && { heldOrdinals: held }, volumeClaimTemplates };
    return parallelSet(name, { ...pod, rollingUpdate, spec: { ...spec, persistentVolumeClaimRetentionPolicy } });
  }
  const spec = {
    reserveGameServerIds: reserved,
    scaleStrategy: { scaleDownStrategyType: design.reservesIds ? 'ReserveIds' : 'General' },
    updateStrategy: { rollingUpdate },
    persistentVolumeClaimRetentionPolicy,
    shardkit: { onKill: 'Shrink', heldIds: held, protection: design.protection ? {} : undefined },
  };
  return gameServerSetManifest(name, { ...pod, template: { volumeClaimTemplates }, spec });
}
