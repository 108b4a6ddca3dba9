/** A backup, a restore or a check that has not ended. */
export interface Work {
  readonly kind: 'backup' | 'safety-copy' | 'restore' | 'list' | 'check';
  readonly phase: string;
  /**
   * Work with the same key runs one at a time. The key is `namespace/server`, or the kind of check and its repository.
   */
  readonly subject: string;
  /** `namespace/secret`; absent while its set has no usable settings. */
  readonly repository: string | undefined;
  readonly createdMs: number;
  readonly mayInitialise?: boolean | undefined;
}

export interface Turn<W> {
  readonly work: W;
  readonly mayInitialise: boolean;
}

const URGENCY = { 'safety-copy': 0, restore: 1, list: 2, backup: 3, check: 4 };

/** Chooses the work to start next, if any. Nothing starts on a repository that is being pruned. */
export function nextTurn<W extends Work>(
  open: readonly W[],
  { maxJobs, pruning }: { maxJobs: number; pruning: ReadonlySet<string> },
): Turn<W> | undefined {
  const started = open.filter(({ phase }) => phase !== 'Pending');
  const busy = new Set(started.map(({ subject }) => subject));
  const full = jobsAmong(started) + pruning.size >= maxJobs;
  const mayStart = ({ kind, phase, subject }: Work): boolean => {
    if (phase !== 'Pending') return phase === 'Queued' && !full;
    if (kind !== 'safety-copy') return !full && !busy.has(subject);
    const others = started.filter((other) => other.subject === subject);
    return others.every((other) => other.kind === 'restore') && (!full || others.some(takesPlace));
  };
  // A Queued restore goes first, because its server is already stopped.
  const rankOf = ({ kind, phase }: Work): number => (phase === 'Queued' ? 0 : URGENCY[kind]);
  const [work] = open
    .filter((one) => one.repository && !pruning.has(one.repository) && mayStart(one))
    .sort((a, b) => rankOf(a) - rankOf(b) || a.createdMs - b.createdMs || (a.subject < b.subject ? -1 : 1));
  if (!work) return undefined;
  const taken = started.some((other) => other.repository === work.repository && other.mayInitialise);
  return { work, mayInitialise: !taken };
}

/** Whether the work counts towards `maxJobs`. A restore may wait an hour for its server to empty, and does not then. */
function takesPlace({ phase }: Work): boolean {
  return !['Pending', 'Stopping', 'Queued', 'Resuming'].includes(phase);
}

/** Counts the Jobs in use. A safety copy and its restore count as one. */
export function jobsAmong(work: readonly Work[]): number {
  return new Set(work.filter(takesPlace).map(({ subject }) => subject)).size;
}
