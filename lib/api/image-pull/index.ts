import { DOCKER_HUB, parseReference } from '../../support/image-reference';
import type { NodeImage, NodeImageStatus, TagStatus, WantedImage, WantedTag } from './node-image';

// What the workload manager and the daemon agree on about pulls.

/** On a copy of a pull Secret. */
export const CopyAnnotation = {
  source: 'imagepulljobs.kruise.io/source-key',
  /** The jobs that it serves, as sorted, comma-separated `namespace/name`. */
  jobs: 'imagepulljobs.kruise.io/references',
  mode: 'imagepulljobs.kruise.io/mode',
} as const;

/** An image as a NodeImage lists it. */
export interface NodeImageRef {
  readonly repository: string;
  /** A tag or a digest. */
  readonly tag: string;
}

export interface ListedPull {
  readonly repository: string;
  readonly image: WantedImage;
  readonly wanted: WantedTag;
  /** Absent until the daemon has seen this version. */
  readonly status: TagStatus | undefined;
}

export function nodeImageRefOf(image: string): NodeImageRef {
  const { registry, path, tag = 'latest', digest } = parseReference(image);
  // Docker Hub's name is left out only where the first part of the path cannot be taken for a host.
  const short = registry === DOCKER_HUB && !/^([^/]*\.[^/]*|localhost)\//.test(path);
  return { repository: short ? path.replace(/^library\/(?=[^/]+$)/, '') : `${registry}/${path}`, tag: digest ?? tag };
}

export function imageOf({ repository, tag }: NodeImageRef): string {
  return `${repository}${tag.includes(':') ? '@' : ':'}${tag}`;
}

/** `constructor` is a valid repository. */
export function entryOf<T>(byRepository: Readonly<Record<string, T>> | undefined, repository: string): T | undefined {
  return byRepository && Object.hasOwn(byRepository, repository) ? byRepository[repository] : undefined;
}

export function pullOn({ spec, status }: NodeImage, { repository, tag }: NodeImageRef): ListedPull | undefined {
  const image = entryOf(spec.images, repository);
  const wanted = image?.tags.find((entry) => entry.tag === tag);
  if (!image || !wanted) return undefined;
  const reported = entryOf(status?.imageStatuses, repository)?.tags.find((entry) => entry.tag === tag);
  const current = (reported?.version ?? 0) === (wanted.version ?? 0);
  return { repository, image, wanted, status: current ? reported : undefined };
}

export function pullsOn(node: NodeImage): ListedPull[] {
  return Object.entries(node.spec.images ?? {}).flatMap(([repository, { tags }]) =>
    tags.flatMap(({ tag }) => pullOn(node, { repository, tag }) ?? []),
  );
}

export function isFinished(status: TagStatus | undefined): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

export function nodeImageStatusOf(pulls: readonly ListedPull[]): NodeImageStatus {
  const inPhase = (phase: TagStatus['phase']): number =>
    pulls.filter(({ status }) => (status?.phase ?? 'Waiting') === phase).length;
  const reports = new Map<string, { tags: TagStatus[] }>();
  for (const { repository, status } of pulls) {
    if (status) reports.set(repository, { tags: [...(reports.get(repository)?.tags ?? []), status] });
  }
  return {
    desired: pulls.length,
    waiting: inPhase('Waiting'),
    pulling: inPhase('Pulling'),
    succeeded: inPhase('Succeeded'),
    failed: inPhase('Failed'),
    imageStatuses: reports.size > 0 ? Object.fromEntries(reports) : undefined,
  };
}
