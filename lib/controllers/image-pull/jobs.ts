import { type ImagePullJob, ImagePullJobs } from '../../api/image-pull/image-pull-job';
import { NodeImages } from '../../api/image-pull/node-image';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { isActive } from '../../api/kubernetes/pods';
import { matchesSelector } from '../../api/kubernetes/selector';
import { storedErrorsOf } from '../../api/schema/validate';
import { changed } from '../../runtime/builder';
import type { Manager } from '../../runtime/manager';
import type { NodeCaches } from '../../runtime/node-caches';
import type { Next } from '../../runtime/queue';
import { requeueAt } from '../../runtime/requeue';
import { formatFieldError } from '../../support/field-error';
import { deadlineMs, invalidJobStatus, planJob } from './policy/job-plan';
import { withJob } from './policy/node-image';
import { REREAD_MS, SecretCopies } from './secret-copies';

type Job = Stored<ImagePullJob>;

/** A reconcile reads every NodeImage, so changes within this time share one reconcile. */
const COALESCE_MS = 200;

export function registerJobs(manager: Manager, { pods }: NodeCaches): void {
  const { kube, clock } = manager;
  const events = manager.events('imagepulljob-controller');
  const jobs = manager.watch(ImagePullJobs);
  const nodeImages = manager.watch(NodeImages);
  const secrets = new SecretCopies(manager, jobs);
  const open = jobs.index(({ status }) => (status?.completionTime ? undefined : 'open'));
  const withPodSelector = jobs.index(({ metadata, spec, status }) =>
    spec.podSelector && !status?.completionTime ? metadata.namespace : undefined,
  );
  const keysOf = (found: readonly Job[]): string[] => found.map(({ metadata }) => keyOf(metadata));
  manager
    .control({ name: 'imagepulljob', workers: 4, reconcile })
    .for(jobs)
    .watches(nodeImages, () => keysOf(open.get('open')), { delayMs: COALESCE_MS })
    .watches(pods, ({ metadata }) => keysOf(withPodSelector.get(metadata.namespace ?? '')), {
      when: changed(),
      delayMs: COALESCE_MS,
    });

  async function reconcile(key: string): Promise<Next> {
    const job = jobs.get(key);
    await pods.watchNamespaces('pull jobs', withPodSelector.keys());
    if (!job || job !== jobs.get(key) || job.metadata.deletionTimestamp) return { on: 'change' };
    if (job.status?.completionTime && (job.status.observedGeneration ?? Infinity) < (job.metadata.generation ?? 0)) {
      // An edit restarts a completed job. Otherwise its conditions would describe the old spec.
      await kube.writeStatus(ImagePullJobs, job, { desired: 0, active: 0, succeeded: 0, failed: 0 });
      return { on: 'change' };
    }
    if (job.status?.completionTime) return expire(job, job.status.completionTime);
    const errors = storedErrorsOf(ImagePullJobs, job).map(formatFieldError);
    if (errors.length > 0) {
      await kube.writeStatus(ImagePullJobs, job, invalidJobStatus(job, errors.join('; '), clock.now()));
      return { on: 'change' };
    }

    const podNodes = nodesOfPods(job);
    // On a platform without the daemon, the manager has no right to read Secrets.
    const { references, missing } =
      nodeImages.size > 0 ? await secrets.provideFor(job) : { references: [], missing: [] };
    const nowMs = clock.now();
    const { start, status } = planJob({ job, nodes: nodeImages.values(), podNodes, missingSecrets: missing, nowMs });
    await Promise.all(
      start.map((node) => kube.replace(NodeImages, { ...node, spec: withJob(node, job, references, nowMs) })),
    );
    await kube.writeStatus(ImagePullJobs, job, status);
    for (const name of missing.filter((name) => !job.status?.message?.includes(`"${name}"`))) {
      const message = `pull secret "${name}" was not found, or is not of type kubernetes.io/dockerconfigjson`;
      events.warning(ImagePullJobs, job, 'PullSecretMissing', message);
    }
    const rereadMs = references.length > 0 ? nowMs + REREAD_MS : Infinity;
    return requeueAt(Math.min(deadlineMs(job, status.startTime ?? ''), rereadMs), clock);
  }

  function nodesOfPods({ metadata: { namespace = '' }, spec: { podSelector } }: Job): Set<string> {
    const selected = podSelector
      ? pods.inNamespace(namespace).filter((pod) => matchesSelector(podSelector, pod.metadata.labels))
      : [];
    return new Set(selected.filter(isActive).flatMap(({ spec }) => spec?.nodeName ?? []));
  }

  async function expire({ metadata, spec }: Job, completionTime: string): Promise<Next> {
    const dueMs = Date.parse(completionTime) + (spec.completionPolicy?.ttlSecondsAfterFinished ?? Infinity) * 1000;
    if (clock.now() < dueMs) return requeueAt(dueMs, clock);
    await kube.delete(ImagePullJobs, metadata, { uid: metadata.uid });
    return { on: 'change' };
  }
}
