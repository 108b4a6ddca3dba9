/** A backup, a restore or a check that has not ended. */
export interface BackupWork {
  readonly kind: 'backup' | 'safety-copy' | 'restore' | 'list' | 'check';
  readonly phase: string;
  /**
   * Work with the same key runs one at a time. The key is `namespace/server`, or the kind of check and its repository.
   */
  readonly exclusionKey: string;
  /** `namespace/secret`; absent while its set has no usable settings. */
  readonly repository: string | undefined;
  readonly createdMs: number;
  readonly mayInitialise?: boolean | undefined;
}

export interface AdmittedWork<W> {
  readonly work: W;
  readonly mayInitialise: boolean;
}

const PRIORITY = { 'safety-copy': 0, restore: 1, list: 2, backup: 3, check: 4 };

/** Chooses the work to start next, if any. Nothing starts on a repository that is being pruned. */
export function nextToAdmit<W extends BackupWork>(
  open: readonly W[],
  { maxJobs, pruning }: { maxJobs: number; pruning: ReadonlySet<string> },
): AdmittedWork<W> | undefined {
  const started = open.filter(({ phase }) => phase !== 'Pending');
  const busy = new Set(started.map(({ exclusionKey: subject }) => subject));
  const full = countJobSlots(started) + pruning.size >= maxJobs;
  const mayStart = ({ kind, phase, exclusionKey: subject }: BackupWork): boolean => {
    if (phase !== 'Pending') return phase === 'Queued' && !full;
    if (kind !== 'safety-copy') return !full && !busy.has(subject);
    const others = started.filter((other) => other.exclusionKey === subject);
    return others.every((other) => other.kind === 'restore') && (!full || others.some(usesJobSlot));
  };
  // A Queued restore goes first, because its server is already stopped.
  const rankOf = ({ kind, phase }: BackupWork): number => (phase === 'Queued' ? 0 : PRIORITY[kind]);
  const [work] = open
    .filter((one) => one.repository && !pruning.has(one.repository) && mayStart(one))
    .sort((a, b) => rankOf(a) - rankOf(b) || a.createdMs - b.createdMs || (a.exclusionKey < b.exclusionKey ? -1 : 1));
  if (!work) return undefined;
  const taken = started.some((other) => other.repository === work.repository && other.mayInitialise);
  return { work, mayInitialise: !taken };
}

/** Whether the work counts towards `maxJobs`. A restore may wait an hour for its server to empty, and does not then. */
function usesJobSlot({ phase }: BackupWork): boolean {
  return !['Pending', 'Stopping', 'Queued', 'Resuming'].includes(phase);
}

/** Counts the Jobs in use. A safety copy and its restore count as one. */
export function countJobSlots(work: readonly BackupWork[]): number {
  return new Set(work.filter(usesJobSlot).map(({ exclusionKey: subject }) => subject)).size;
}
