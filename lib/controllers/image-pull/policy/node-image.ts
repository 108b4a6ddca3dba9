import {
  entryOf,
  imageOf,
  isFinished,
  type ListedPull,
  nodeImageRefOf,
  pullOn,
  pullsOn,
} from '../../../api/image-pull';
import { PULL_DEFAULTS } from '../../../api/image-pull/fields';
import { type ImagePullJob, ImagePullJobs } from '../../../api/image-pull/image-pull-job';
import type { NodeImage, NodeImageSpec, TagStatus, WantedImage, WantedTag } from '../../../api/image-pull/node-image';
import { timestamp } from '../../../api/kubernetes/conditions';
import { keyOf, type Stored } from '../../../api/kubernetes/object';
import { ownerReference } from '../../../api/kubernetes/ownership';
import { digestOf } from '../../../support/equality';

// Decides how a job is added to a NodeImage, and when a tag is removed from it.

type Job = Stored<ImagePullJob>;
export type SecretReference = NonNullable<WantedImage['pullSecrets']>[number];

const DAY_SECONDS = 86_400;
const DAEMON_RESPONSE_TIMEOUT_MS = 600_000;

/** Returns the NodeImage's spec with the job's tag added, at a version that the daemon has not pulled yet. */
export function withJob(node: NodeImage, job: Job, secrets: readonly SecretReference[], nowMs: number): NodeImageSpec {
  const { repository, tag } = nodeImageRefOf(job.spec.image);
  const image = entryOf(node.spec.images, repository);
  const listed = pullOn(node, { repository, tag });
  const leftover = entryOf(node.status?.imageStatuses, repository)?.tags.find((entry) => entry.tag === tag);
  const versions = [listed?.wanted, leftover].map((entry) => (entry ? (entry.version ?? 0) + 1 : 0));
  const forcedPullPending = listed?.wanted.imagePullPolicy === 'Always' && !isFinished(listed.status);
  const wanted: WantedTag = {
    tag,
    version: Math.max(...versions),
    createdAt: timestamp(nowMs),
    imagePullPolicy: forcedPullPending ? 'Always' : job.spec.imagePullPolicy,
    ownerReferences: [
      ...(listed?.wanted.ownerReferences ?? []),
      { ...ownerReference(ImagePullJobs, job), namespace: job.metadata.namespace },
    ],
    pullPolicy: pullPolicyOf(job, Number(digestOf([job.metadata.uid, node.metadata?.name]))),
  };
  const pullSecrets = [
    ...new Map([...(image?.pullSecrets ?? []), ...secrets].map((secret) => [secret.name, secret])).values(),
  ];
  const tags = [...(image?.tags.filter((entry) => entry.tag !== tag) ?? []), wanted];
  const entry: WantedImage = {
    tags: tags.sort((a, b) => (a.tag < b.tag ? -1 : 1)),
    pullSecrets: pullSecrets.length > 0 ? pullSecrets : undefined,
    sandboxConfig: job.spec.sandboxConfig ?? image?.sandboxConfig,
  };
  return { images: { ...node.spec.images, [repository]: entry } };
}

/** `jitter` keeps the nodes of one job from pulling again in the same second. */
function pullPolicyOf({ spec }: Job, jitter: number): WantedTag['pullPolicy'] {
  const limits = { ...PULL_DEFAULTS, ...spec.pullPolicy };
  const { type, activeDeadlineSeconds, ttlSecondsAfterFinished } = spec.completionPolicy ?? {};
  if (type === 'Never') {
    return {
      ...limits,
      ttlSecondsAfterFinished: DAY_SECONDS - 600 + (jitter % 1200),
      activeDeadlineSeconds: Math.max(1800, limits.timeoutSeconds),
    };
  }
  const kept = ttlSecondsAfterFinished ?? activeDeadlineSeconds ?? limits.timeoutSeconds * limits.backoffLimit;
  const ttl = Math.min(kept, 365 * DAY_SECONDS) + 300 + (jitter % 300);
  return { ...limits, ttlSecondsAfterFinished: ttl, activeDeadlineSeconds };
}

export interface PrunedNodeImage {
  readonly spec: NodeImageSpec;
  /** The pulls that remain, with those that the daemon has left unanswered marked as failed. */
  readonly pulls: readonly ListedPull[];
  readonly timedOut: boolean;
  /** When to reconcile again even if nothing changes. */
  readonly nextMs: number;
}

export function pruneNodeImage(
  node: NodeImage,
  jobAt: (key: string) => Job | undefined,
  nowMs: number,
): PrunedNodeImage {
  const images = new Map<string, WantedImage>();
  const pulls: ListedPull[] = [];
  let [nextMs, timedOut] = [Infinity, false];
  for (const pull of pullsOn(node)) {
    const { repository, image, wanted } = pull;
    const jobs: Job[] = [];
    const owners = wanted.ownerReferences?.filter(({ kind, name = '', namespace, uid }) => {
      if (kind !== ImagePullJobs.kind) return true;
      const job = jobAt(keyOf({ name, namespace }));
      // A job whose image was edited no longer owns this tag.
      return job !== undefined && job.metadata.uid === uid && asksFor(job, pull) && jobs.push(job) > 0;
    });
    const dropMs = expiryMs(pull, jobs);
    if ((wanted.ownerReferences?.length && !owners?.length) || nowMs >= dropMs) continue;

    const kept = { ...wanted, createdAt: wanted.createdAt ?? timestamp(nowMs), ownerReferences: owners };
    images.set(repository, { ...image, tags: [...(images.get(repository)?.tags ?? []), kept] });
    const { atMs, message } = pullTimeoutOf(kept, pull.status);
    const failure = { tag: kept.tag, version: kept.version, completionTime: timestamp(nowMs), message };
    pulls.push(nowMs >= atMs ? { ...pull, status: { ...pull.status, ...failure, phase: 'Failed' } } : pull);
    timedOut ||= nowMs >= atMs;
    nextMs = Math.min(nextMs, dropMs, atMs);
  }
  return { spec: { images: images.size > 0 ? Object.fromEntries(images) : undefined }, pulls, timedOut, nextMs };
}

function asksFor({ spec }: Job, { repository, wanted: { tag } }: ListedPull): boolean {
  try {
    return imageOf(nodeImageRefOf(spec.image)) === imageOf({ repository, tag });
  } catch {
    return false;
  }
}

/**
 * A tag never expires while a job waits for its other nodes: the job would add the tag again, and might never complete.
 */
function expiryMs({ wanted, status }: ListedPull, jobs: readonly Job[]): number {
  const jobIsOpen = jobs.some((job) => job.spec.completionPolicy?.type !== 'Never' && !job.status?.completionTime);
  if (jobIsOpen || !isFinished(status) || !status?.completionTime) return Infinity;
  return Date.parse(status.completionTime) + (wanted.pullPolicy?.ttlSecondsAfterFinished ?? DAY_SECONDS) * 1000;
}

function pullTimeoutOf(
  wanted: WantedTag & { createdAt: string },
  status: TagStatus | undefined,
): { atMs: number; message: string } {
  const fromMs = Date.parse(wanted.createdAt) + DAEMON_RESPONSE_TIMEOUT_MS;
  if (!status) return { atMs: fromMs, message: 'node has not responded for a long time' };
  const deadlineSeconds = isFinished(status) ? undefined : wanted.pullPolicy?.activeDeadlineSeconds;
  return { atMs: fromMs + (deadlineSeconds ?? Infinity) * 1000, message: 'pulling exceeds the activeDeadlineSeconds' };
}
