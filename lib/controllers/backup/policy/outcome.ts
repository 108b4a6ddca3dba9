import type { Job } from 'kubernetes-types/batch/v1';
import type { Pod } from 'kubernetes-types/core/v1';
import { type Cause, findCondition, isTrue } from '../../../api/kubernetes/conditions';
import type { BackupStatus } from '../../../api/backup/game-server-backup';
import { troublesOf } from '../../../api/kubernetes/pod-problems';

/** The `key=value` lines of a script's termination message: each key with all its values. */
export type Report = Readonly<Record<string, readonly string[] | undefined>>;

export type Outcome =
  | { readonly state: 'running'; readonly message: string; readonly lookAgainMs: number }
  | { readonly state: 'succeeded'; readonly report: Report }
  | { readonly state: 'failed'; readonly report: Report; readonly cause: Cause };

/** Time for a node to be added, a volume to be attached and an image to be pulled. */
export const START_PATIENCE_MS = 10 * 60_000;

/** A Job's pod is created well within this time, unless admission refuses it. */
const POD_PATIENCE_MS = 10_000;

const REMEDIES: Record<string, string> = {
  WrongPassword: 'correct RESTIC_PASSWORD in the Secret',
  NoRepository: 'check RESTIC_REPOSITORY in the Secret',
  LocalRepository: 'name a store outside it, such as s3:https://HOST/BUCKET/PATH or rest:https://HOST/PATH',
  StoreUnreachable: "check RESTIC_REPOSITORY and the store's keys in the Secret",
  Damaged:
    'mend the repository as "A damaged repository" in docs/backups.md says, then run "shardkit backup SERVER --check"',
  NoSuchBackup: 'list what there is with "shardkit backup SERVER --list" or "restic snapshots"',
  NoSuchVolume: "give the set's volume the name that it has in the backup",
  DiskFull: 'make room, or grow the volume',
  Locked: 'another restic is at work on the repository; try again later',
  UnreadableFiles: "pause saving with the before command, or let the Job's user read them",
};

export function parseReport(text: string): Report {
  const report: Record<string, string[]> = {};
  for (const [, key, value] of text.matchAll(
    /^(snapshot|incomplete|bytes|listed|volume|size|untouched|reason|message)=(.*)$/gm,
  )) {
    (report[key!] ??= []).push(value!.trim());
  }
  return report;
}

export function snapshotsIn(values: readonly string[] | undefined): string[] {
  return (values ?? []).filter((id) => /^[0-9a-f]{8,64}$/.test(id));
}

export function sizesIn({ size = [] }: Report): BackupStatus['volumes'] {
  return size
    .map((line) => line.split(' '))
    .map(([name = '', bytes, files]) => ({ name, bytes: Number(bytes), files: Number(files) }));
}

export function failed(reason: string, message: string, report: Report = {}): Outcome {
  return { state: 'failed', report, cause: { reason, message } };
}

/** The state of a Job. Its restic container decides, since a service mesh's sidecar would keep the Job from ending. */
export function outcomeOf(job: Job, pods: readonly Pod[], nowMs: number): Outcome {
  const { name, creationTimestamp = '' } = job.metadata ?? {};
  const [pod] = pods;
  const state = pod?.status?.containerStatuses?.find((status) => status.name === 'restic')?.state;
  const report = parseReport(state?.terminated?.message ?? '');
  if (state?.terminated?.exitCode === 0) return { state: 'succeeded', report };
  const [reason] = report.reason ?? [];
  if (reason) return failed(reason, [report.message?.[0], REMEDIES[reason]].filter(Boolean).join('; '), report);

  const ending = ['Failed', 'FailureTarget'].map((type) => findCondition(job.status?.conditions, type));
  if (ending.some((condition) => condition?.reason === 'DeadlineExceeded')) {
    const message = `Job ${name} took over ${job.spec?.activeDeadlineSeconds} s; check the store, or raise the timeout`;
    return failed('TimedOut', message, report);
  }
  if (state?.terminated) {
    const { exitCode, reason = 'Error' } = state.terminated;
    return failed('Killed', `the pod of Job ${name} ended with code ${exitCode} (${reason})`, report);
  }
  if (pod?.status?.phase === 'Failed') {
    return failed('Killed', `the pod of Job ${name} failed: ${pod.status.message ?? pod.status.reason}`);
  }
  if (ending.some(Boolean) || job.metadata?.deletionTimestamp) return failed('Killed', `Job ${name} was stopped`);
  if (!pod && isTrue(job.status?.conditions, 'Complete')) return { state: 'succeeded', report };
  if (state?.running || isTrue(job.status?.conditions, 'Complete')) {
    return { state: 'running', message: `Job ${name} is running`, lookAgainMs: Infinity };
  }

  const podDueMs = Date.parse(creationTimestamp) + POD_PATIENCE_MS;
  if (!pod && nowMs < podDueMs)
    return { state: 'running', message: `Job ${name} has yet to start`, lookAgainMs: podDueMs };

  // The game may be paused meanwhile, so fail early on problems that will not resolve by themselves.
  const [trouble] = pod ? troublesOf(pod) : [];
  const why = trouble?.message ?? (pod ? 'has yet to start' : 'has no pod yet; a quota or a policy may refuse it');
  const isHopeless = trouble?.reason === 'BadContainerConfig' && why.includes('not found');
  const patienceMs = isHopeless ? 0 : trouble?.reason === 'BadImage' ? 60_000 : START_PATIENCE_MS;
  const lookAgainMs = Date.parse(creationTimestamp) + patienceMs;
  const message = `Job ${name} ${why}`;
  return nowMs >= lookAgainMs
    ? failed(trouble?.reason ?? 'NotStarted', message)
    : { state: 'running', message, lookAgainMs };
}
