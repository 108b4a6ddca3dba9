import type { Container, Pod, Volume, VolumeMount } from 'kubernetes-types/core/v1';
import { RESTART_GATE } from '../../../api/allocation/match';
import type { GameServer } from '../../../api/game-server';
import { Annotation, Label, SERVER_INFO } from '../../../api/game-server/keys';
import { mergePatches, patchedMetadata } from '../../../api/kubernetes/metadata-patch';
import { DRAIN_ANNOTATION } from '../../../api/protection';
import { withoutBoundAllocation } from '../../allocation/policy/match';
import { INITIAL_SPEC } from './new-server';
import { overridden, pinsPatch } from './overrides';
import { podPatchFromServer } from './pod-metadata';
import { isCurrentServer } from './reclaim';

const FILES = {
  id: `metadata.labels['${Label.podIndex}']`,
  name: 'metadata.name',
  address: `metadata.annotations['${Annotation.address}']`,
  'network-status': `metadata.annotations['${Annotation.networkStatus}']`,
  drain: `metadata.annotations['${DRAIN_ANNOTATION}']`,
  labels: 'metadata.labels',
  annotations: 'metadata.annotations',
};

const SERVER_VOLUME: Volume = {
  name: SERVER_INFO.volume,
  downwardAPI: { items: Object.entries(FILES).map(([path, fieldPath]) => ({ path, fieldRef: { fieldPath } })) },
};

/**
 * A game pod as it is created. It has its server's labels and overrides from the start, so that it never looks idle by
 * mistake, and it has the downward API volume. `existing` is the GameServer of the same name, if there is one. `game`
 * names the game's container, if that is not the first.
 */
export function gamePodOf(pod: Pod, existing: GameServer | undefined, nowMs: number, game?: string): Pod {
  const { metadata = {}, spec } = pod;
  if (!spec || metadata.labels?.[Label.ownerSet] === undefined) return pod;
  const server =
    existing && isCurrentServer(existing, undefined) ? withoutBoundAllocation(existing) : { spec: INITIAL_SPEC };
  const containers = spec.containers.map((container) => overridden(container, server.spec));
  const metadataPatch = mergePatches(
    podPatchFromServer({ spec: INITIAL_SPEC }, {}, undefined, nowMs),
    podPatchFromServer(server, {}, undefined, nowMs),
    pinsPatch(server.spec, { spec: { containers } }),
    { labels: { [Label.state]: 'Creating' }, annotations: { [RESTART_GATE.annotation]: RESTART_GATE.open } },
  );
  const volumes = spec.volumes ?? [];
  const nameIsTaken = volumes.some(({ name }) => name === SERVER_INFO.volume);
  const mounted = (container: Container): Container => {
    if (nameIsTaken) return container;
    return withMount(container.name === (game ?? spec.containers[0]?.name) ? withGate(container) : container, {
      mountPath: SERVER_INFO.path,
    });
  };
  return {
    ...pod,
    metadata: patchedMetadata(metadata, metadataPatch),
    spec: {
      ...spec,
      containers: containers.map(mounted),
      initContainers: spec.initContainers?.map(mounted),
      volumes: nameIsTaken ? volumes : [...volumes, SERVER_VOLUME],
    },
  };
}

function withGate(container: Container): Container {
  const { annotation, variable, mountPath } = RESTART_GATE;
  const gated = withMount(container, { mountPath, subPathExpr: `$(${variable})` });
  const gate = { name: variable, valueFrom: { fieldRef: { fieldPath: `metadata.annotations['${annotation}']` } } };
  return gated === container ? container : { ...gated, env: [...(container.env ?? []), gate] };
}

function withMount(container: Container, place: Omit<VolumeMount, 'name'>): Container {
  const mounts = container.volumeMounts ?? [];
  // A mount above, at or below ours could keep the container from starting, since no mount point can be created inside
  // a read-only mount.
  const ours = `${place.mountPath}/`;
  const clashes = mounts.some(({ mountPath }) => {
    const theirs = `${String(mountPath).replace(/\/+$/, '')}/`;
    return theirs.startsWith(ours) || ours.startsWith(theirs);
  });
  if (clashes) return container;
  const mount = { name: SERVER_INFO.volume, ...place, readOnly: true };
  return { ...container, volumeMounts: [...mounts, mount] };
}
