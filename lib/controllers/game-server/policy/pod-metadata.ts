import type { Pod, PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import type { GameServer, GameServerSpec, ServerState } from '../../../api/game-server';
import { Annotation, Label, SYNC_PREFIX } from '../../../api/game-server/keys';
import { type Cause, timestamp } from '../../../api/kubernetes/conditions';
import type { MetadataPatch } from '../../../api/kubernetes/metadata-patch';
import { mergePatches } from '../../../api/kubernetes/metadata-patch';
import { isLabelValue } from '../../../api/kubernetes/names';
import { priorityOf } from '../../game-server-set/policy/removal-order';
import { overriddenImages } from './overrides';

type ServerFields = Pick<GameServer, 'metadata' | 'spec'>;

const SPEC_LABELS = [
  { field: 'opsState', label: Label.opsState, reason: 'InvalidOpsState' },
  { field: 'updatePriority', label: Label.updatePriority, reason: 'InvalidUpdatePriority' },
  { field: 'deletionPriority', label: Label.deletionPriority, reason: 'InvalidDeletionPriority' },
] as const;

/**
 * The labels and annotations that a pod gets from its GameServer. A value that is not a valid label is left out, so
 * that it cannot block the rest.
 */
export function podPatchFromServer(
  server: ServerFields,
  pod: ObjectMeta,
  template: ObjectMeta | undefined,
  nowMs: number,
): MetadataPatch {
  const { spec } = server;
  const labels: Record<string, string> = { [Label.networkDisabled]: String(spec.networkDisabled ?? false) };
  for (const { field, label } of SPEC_LABELS) {
    const value = String(spec[field] ?? '');
    if (isLabelValue(value)) labels[label] = value;
  }
  const opsState = labels[Label.opsState];
  const priority = priorityOf(spec.updatePriority);
  const annotations = {
    [Annotation.updatePriority]: priority < 0 ? String(priority) : null,
    ...(opsState !== undefined &&
      opsState !== pod.labels?.[Label.opsState] && { [Annotation.opsStateChanged]: timestamp(nowMs) }),
  };
  return mergePatches(syncedKeysPatch(server.metadata ?? {}, pod, template), { labels, annotations });
}

/** Warnings for the spec values that are not valid labels, and so are not copied to the pod. */
export function invalidLabelValues(spec: GameServerSpec): Cause[] {
  return SPEC_LABELS.filter(({ field }) => !isLabelValue(String(spec[field] ?? ''))).map(
    ({ field, label, reason }) => ({
      reason,
      message:
        `spec.${field} ${JSON.stringify(spec[field]).slice(0, 80)} does not fit a label, so the pod's ${label} keeps its ` +
        `value${priorityOf(spec[field]) < 0 ? ', though the number counts' : ''}; a label takes at most 63 letters, ` +
        'digits, "-", "_" and ".", and starts and ends with a letter or digit',
    }),
  );
}

function syncedKeysPatch(server: ObjectMeta, pod: ObjectMeta, template: ObjectMeta | undefined): MetadataPatch {
  const metadataPatch = {
    labels: {} as Record<string, string | null>,
    annotations: {} as Record<string, string | null>,
  };
  const earlier = pod.annotations?.[Annotation.syncedKeys]?.split(',') ?? [];
  const synced: string[] = [];
  for (const part of ['labels', 'annotations'] as const) {
    for (const entry of earlier.filter((entry) => entry.startsWith(`${part}:${SYNC_PREFIX}`))) {
      const key = entry.slice(part.length + 1);
      metadataPatch[part][key] = template?.[part]?.[key] ?? null;
    }
    for (const [key, value] of Object.entries(server[part] ?? {})) {
      if (!key.startsWith(SYNC_PREFIX)) continue;
      metadataPatch[part][key] = value;
      synced.push(`${part}:${key}`);
    }
  }
  metadataPatch.annotations[Annotation.syncedKeys] = synced.sort().join(',') || null;
  return metadataPatch;
}

/** Writes the server's state to the pod's metadata, where selectors and the downward API can see it. */
export function statePatch(
  state: ServerState,
  pod: Pod,
  { spec, template }: { spec: GameServerSpec; template: PodTemplateSpec | undefined },
  nowMs: number,
): MetadataPatch {
  const before = pod.metadata?.labels?.[Label.state];
  const annotations: Record<string, string | null> = {};
  if (before !== undefined && before !== state) annotations[Annotation.stateChanged] = timestamp(nowMs);
  if (state !== 'Updating') {
    annotations[Annotation.updatingContainers] = state === 'PreUpdate' ? updatingContainers(pod, spec, template) : null;
  }
  return { labels: { [Label.state]: state }, annotations };
}

function updatingContainers(pod: Pod, spec: GameServerSpec, template: PodTemplateSpec | undefined): string {
  const pinned = overriddenImages(spec, pod);
  const images = new Map(pod.spec?.containers.map(({ name, image }) => [name, image]));
  // The set's template may be invalid, so `containers` can be of any type.
  const containers = Array.isArray(template?.spec?.containers) ? template.spec.containers : [];
  return containers
    .filter((container) => images.has(container?.name) && !pinned.has(container.name))
    .filter(({ name, image }) => images.get(name) !== image)
    .map(({ name }) => name)
    .join(',');
}
