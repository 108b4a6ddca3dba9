import { entryOf, nodeImageRefOf, pullOn } from '../../../api/image-pull';
import type { ImagePullJob, ImagePullJobStatus } from '../../../api/image-pull/image-pull-job';
import type { NodeImage, TagStatus } from '../../../api/image-pull/node-image';
import { MAX_NODE_IMAGES } from '../../../api/image-pull/node-image';
import { type Progress, progressConditions, stampConditions, timestamp } from '../../../api/kubernetes/conditions';
import type { Stored } from '../../../api/kubernetes/object';
import { matchesSelector } from '../../../api/kubernetes/selector';
import { DAEMON_REMEDY } from '../../../api/platform/daemon';

export interface PullJobInputs {
  readonly job: Stored<ImagePullJob>;
  /** Every NodeImage. */
  readonly nodes: readonly Stored<NodeImage>[];
  /** The nodes of the pods that `podSelector` matches. */
  readonly podNodes: ReadonlySet<string>;
  readonly missingSecrets: readonly string[];
  readonly nowMs: number;
}

export interface PullJobPlan {
  /** The NodeImages to add the job to now. */
  readonly start: readonly Stored<NodeImage>[];
  readonly status: ImagePullJobStatus;
}

type NodePullState = Pick<TagStatus, 'message'> & { readonly phase: TagStatus['phase'] | 'Unassigned' };

/** Plans a job that is valid and has not completed. */
export function planJob(observed: PullJobInputs): PullJobPlan {
  const { job, nowMs, missingSecrets } = observed;
  const pulls = observed.nodes
    .filter((node) => selects(observed, node))
    .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))
    .map((node) => ({ node, ...pullStateOn(node, job) }));
  const inPhase = (...phases: NodePullState['phase'][]): typeof pulls =>
    pulls.filter(({ phase }) => phases.includes(phase));

  const startTime = job.status?.startTime ?? timestamp(nowMs);
  const [desired, succeeded] = [pulls.length, inPhase('Succeeded').length];
  // Without any daemon no node matches, which must not count as success.
  const noDaemon = observed.nodes.length === 0;
  const finished = !noDaemon && succeeded + inPhase('Failed').length === desired;
  const expired = !finished && nowMs >= deadlineMs(job, startTime);
  const complete = expired || (finished && job.spec.completionPolicy?.type !== 'Never');
  const failures = expired ? pulls.filter(({ phase }) => phase !== 'Succeeded') : inPhase('Failed');
  const inProgress = expired ? 0 : inPhase('Waiting', 'Pulling').length;
  const start = complete
    ? []
    : inPhase('Unassigned').slice(0, Math.max(0, Number(job.spec.parallelism ?? 1) - inProgress));

  const summary = summaryOf({ expired, complete, done: succeeded + failures.length, desired });
  const message = [summary, ...missingSecrets.map((name) => `pull secret "${name}" was not found`)].join('; ');
  const progress = ((): Progress => {
    if (noDaemon) return stalled('NoDaemon', `no node runs the daemon; ${DAEMON_REMEDY}`);
    if (expired) return stalled('DeadlineExceeded', message);
    if (!finished) return { state: 'reconciling', reason: 'Pulling', message };
    const [first] = failures;
    if (first) return stalled('PullFailed', `${failures.length} failed; ${first.node.metadata.name}: ${first.message}`);
    return { state: 'ready', reason: 'Pulled', message: `${succeeded} of ${desired} nodes have the image` };
  })();
  const status = {
    ...conditionsAndGeneration(job, progress, nowMs),
    startTime,
    completionTime: complete ? timestamp(nowMs) : undefined,
    desired,
    active: inProgress + start.length,
    succeeded,
    failed: failures.length,
    failedNodes: failures.length > 0 ? failures.map(({ node }) => node.metadata.name) : undefined,
    message: noDaemon && !expired ? progress.message : message,
  };
  return { start: start.map(({ node }) => node), status };
}

export function invalidJobStatus(job: Stored<ImagePullJob>, message: string, nowMs: number): ImagePullJobStatus {
  const counts = { desired: 0, active: 0, succeeded: 0, failed: 0 };
  return { ...counts, ...job.status, ...conditionsAndGeneration(job, stalled('InvalidSpec', message), nowMs), message };
}

export function deadlineMs({ spec }: ImagePullJob, startTime: string): number {
  return Date.parse(startTime) + (spec.completionPolicy?.activeDeadlineSeconds ?? Infinity) * 1000;
}

function selects({ job, podNodes }: PullJobInputs, { metadata }: Stored<NodeImage>): boolean {
  const { selector = {}, podSelector } = job.spec;
  if (podSelector) return podNodes.has(metadata.name);
  return selector.names ? selector.names.includes(metadata.name) : matchesSelector(selector, metadata.labels);
}

function pullStateOn(node: NodeImage, job: Stored<ImagePullJob>): NodePullState {
  const pullable = nodeImageRefOf(job.spec.image);
  const pull = pullOn(node, pullable);
  if (pull?.wanted.ownerReferences?.some(({ uid }) => uid === job.metadata.uid)) {
    return pull.status ?? { phase: 'Waiting' };
  }
  const { images = {} } = node.spec;
  const full = !entryOf(images, pullable.repository) && Object.keys(images).length >= MAX_NODE_IMAGES;
  return full ? { phase: 'Failed', message: `its NodeImage lists ${MAX_NODE_IMAGES} images` } : { phase: 'Unassigned' };
}

function summaryOf(job: { expired: boolean; complete: boolean; done: number; desired: number }): string {
  if (job.expired) return 'job exceeds activeDeadlineSeconds';
  if (job.complete) return 'job has completed';
  return `job is running, ${job.done === 0 ? 'no progress' : `progress ${((100 * job.done) / job.desired).toFixed(1)}%`}`;
}

function stalled(reason: string, message: string): Progress {
  return { state: 'stalled', reason, message };
}

function conditionsAndGeneration(
  { metadata: { generation }, status }: Stored<ImagePullJob>,
  progress: Progress,
  nowMs: number,
): Pick<ImagePullJobStatus, 'observedGeneration' | 'conditions'> {
  const conditions = stampConditions(progressConditions(progress), status?.conditions, { generation, nowMs });
  return { observedGeneration: generation, conditions };
}
