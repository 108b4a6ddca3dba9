import { timestamp } from '../../../api/kubernetes/conditions';
import { digestOf } from '../../../support/equality';
import { type ImagePullJob, ImagePullJobs } from '../../../api/image-pull/image-pull-job';
import type { NodeImage, NodeImageSpec, TagStatus, WantedImage, WantedTag } from '../../../api/image-pull/node-image';
import { entryOf, imageOf, isFinished, type ListedPull, pullableOf, pullOn, pullsOn } from '../../../api/image-pull';
import { ownerReference } from '../../../api/kubernetes/ownership';
import { keyOf, type Stored } from '../../../api/kubernetes/object';
import { PULL_DEFAULTS } from '../../../api/image-pull/fields';

// What a NodeImage lists: how a job gets in, and when a tag goes.

type Job = Stored<ImagePullJob>;
export type SecretReference = NonNullable<WantedImage['pullSecrets']>[number];

const DAY_SECONDS = 86_400;
const DAEMON_RESPONSE_TIMEOUT_MS = 600_000;

/** The node's list with the job's tag in it, at a version that the daemon has not pulled yet. */
export function withJob(node: NodeImage, job: Job, secrets: readonly SecretReference[], nowMs: number): NodeImageSpec {
  const { repository, tag } = pullableOf(job.spec.image);
  const image = entryOf(node.spec.images, repository);
  const listed = pullOn(node, { repository, tag });
  const leftover = entryOf(node.status?.imageStatuses, repository)?.tags.find((entry) => entry.tag === tag);
  const versions = [listed?.wanted, leftover].map((entry) => (entry ? (entry.version ?? 0) + 1 : 0));
  const stillOwed = listed?.wanted.imagePullPolicy === 'Always' && !isFinished(listed.status);
  const wanted: WantedTag = {
    tag,
    version: Math.max(...versions),
    createdAt: timestamp(nowMs),
    imagePullPolicy: stillOwed ? 'Always' : job.spec.imagePullPolicy,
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

/** `spread` keeps the nodes of one job from repeating it in the same second. */
function pullPolicyOf({ spec }: Job, spread: number): WantedTag['pullPolicy'] {
  const limits = { ...PULL_DEFAULTS, ...spec.pullPolicy };
  const { type, activeDeadlineSeconds, ttlSecondsAfterFinished } = spec.completionPolicy ?? {};
  if (type === 'Never') {
    return {
      ...limits,
      ttlSecondsAfterFinished: DAY_SECONDS - 600 + (spread % 1200),
      activeDeadlineSeconds: Math.max(1800, limits.timeoutSeconds),
    };
  }
  const kept = ttlSecondsAfterFinished ?? activeDeadlineSeconds ?? limits.timeoutSeconds * limits.backoffLimit;
  const ttl = Math.min(kept, 365 * DAY_SECONDS) + 300 + (spread % 300);
  return { ...limits, ttlSecondsAfterFinished: ttl, activeDeadlineSeconds };
}

export interface PrunedNodeImage {
  readonly spec: NodeImageSpec;
  /** The pulls that remain, with those that the daemon has left unanswered marked as failed. */
  readonly pulls: readonly ListedPull[];
  readonly givenUp: boolean;
  /** When time alone will change the outcome. */
  readonly nextMs: number;
}

export function pruneNodeImage(node: NodeImage, jobAt: (key: string) => Job | undefined, nowMs: number): PrunedNodeImage {
  const images = new Map<string, WantedImage>();
  const pulls: ListedPull[] = [];
  let [nextMs, givenUp] = [Infinity, false];
  for (const pull of pullsOn(node)) {
    const { repository, image, wanted } = pull;
    const jobs: Job[] = [];
    const owners = wanted.ownerReferences?.filter(({ kind, name = '', namespace, uid }) => {
      if (kind !== ImagePullJobs.kind) return true;
      const job = jobAt(keyOf({ name, namespace }));
      // A job whose image was edited has moved on to another tag.
      return job !== undefined && job.metadata.uid === uid && asksFor(job, pull) && jobs.push(job) > 0;
    });
    const dropMs = expiryMs(pull, jobs);
    if ((wanted.ownerReferences?.length && !owners?.length) || nowMs >= dropMs) continue;

    const kept = { ...wanted, createdAt: wanted.createdAt ?? timestamp(nowMs), ownerReferences: owners };
    images.set(repository, { ...image, tags: [...(images.get(repository)?.tags ?? []), kept] });
    const { atMs, message } = pullTimeoutOf(kept, pull.status);
    const failure = { tag: kept.tag, version: kept.version, completionTime: timestamp(nowMs), message };
    pulls.push(nowMs >= atMs ? { ...pull, status: { ...pull.status, ...failure, phase: 'Failed' } } : pull);
    givenUp ||= nowMs >= atMs;
    nextMs = Math.min(nextMs, dropMs, atMs);
  }
  return { spec: { images: images.size > 0 ? Object.fromEntries(images) : undefined }, pulls, givenUp, nextMs };
}

function asksFor({ spec }: Job, { repository, wanted: { tag } }: ListedPull): boolean {
  try {
    return imageOf(pullableOf(spec.image)) === imageOf({ repository, tag });
  } catch {
    return false;
  }
}

/** A job that is still counting its nodes would hand a dropped tag out again, and might never end. */
function expiryMs({ wanted, status }: ListedPull, jobs: readonly Job[]): number {
  const counting = jobs.some((job) => job.spec.completionPolicy?.type !== 'Never' && !job.status?.completionTime);
  if (counting || !isFinished(status) || !status?.completionTime) return Infinity;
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
