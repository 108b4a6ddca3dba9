import type { Container, Pod } from 'kubernetes-types/core/v1';
import { digestOf } from '../../support/equality';
import { parsedJson, valueAt } from '../../support/json';
import { RESTART_GATE } from '../allocation/match';
import { controllerOf } from '../kubernetes/ownership';
import { modeOfApiVersion, STANDALONE } from '../platform/install-mode';
import { START_GATE } from './start-order';

/**
 * The annotation in which the daemon says what each running container was started with. OpenKruise's daemon writes the
 * one of its own group on every pod, with other hashes.
 */
export function containersMetaKeyOf(pod: Pod): string {
  return `${(modeOfApiVersion(controllerOf(pod)?.apiVersion) ?? STANDALONE).workloadGroup}/runtime-containers-meta`;
}

export interface ContainerMeta {
  readonly name: string;
  readonly containerID: string;
  readonly restartCount: number;
  readonly hashes: { readonly plainHash: number; readonly extractedEnvFromMetadataHash: number };
}

const METADATA_FIELD = /^metadata\.(labels|annotations)\['(.+)'\]$/;

/** The variables that a container reads from a label or annotation, with the values that it would get if started now. */
export function envFromMetadata({ metadata }: Pod, { env }: Container): Record<string, string> {
  // Of two variables with one name, the later wins.
  const variables = new Map(env?.map((variable) => [variable.name, variable]));
  return Object.fromEntries(
    [...variables.values()].flatMap(({ name, valueFrom }) => {
      const [, map, key] = METADATA_FIELD.exec(valueFrom?.fieldRef?.fieldPath ?? '') ?? [];
      return key === undefined || key === RESTART_GATE.annotation || name === START_GATE.variable
        ? []
        : [[name, metadata?.[map as 'labels' | 'annotations']?.[key] ?? '']];
    }),
  );
}

export function envDigest(variables: Readonly<Record<string, string>>): number {
  return Number(digestOf(variables));
}

function containersMetaOf(pod: Pod): ContainerMeta[] {
  const containers = valueAt(parsedJson(pod.metadata?.annotations?.[containersMetaKeyOf(pod)]), ['containers']);
  return Array.isArray(containers) ? (containers as (ContainerMeta | null)[]).filter(isMeta) : [];
}

function isMeta(entry: ContainerMeta | null): entry is ContainerMeta {
  return typeof entry?.hashes?.extractedEnvFromMetadataHash === 'number';
}

/** Containers that read metadata and of which the daemon has not said that they run with its present values. */
export function containersWithStaleEnv(pod: Pod): string[] {
  const reported = containersMetaOf(pod);
  const stale = (container: Container): boolean => {
    const wanted = envFromMetadata(pod, container);
    if (Object.keys(wanted).length === 0) return false;
    const id = pod.status?.containerStatuses?.find(({ name }) => name === container.name)?.containerID;
    const meta = reported.find(({ containerID }) => containerID === id);
    return meta?.hashes.extractedEnvFromMetadataHash !== envDigest(wanted);
  };
  return (pod.spec?.containers ?? []).filter(stale).map(({ name }) => name);
}
