/** A backup, a restore or a check that has yet to end. */
export interface Work {
  readonly kind: 'backup' | 'safety-copy' | 'restore' | 'list' | 'check';
  readonly phase: string;
  /** What has one thing done to it at a time: `namespace/server`, or a repository's lists or checks. */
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

/** What starts next, if anything. Nothing starts on a repository that is being pruned. */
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
  // A restore that is Queued has a stopped server.
  const rankOf = ({ kind, phase }: Work): number => (phase === 'Queued' ? 0 : URGENCY[kind]);
  const [work] = open
    .filter((one) => one.repository && !pruning.has(one.repository) && mayStart(one))
    .sort((a, b) => rankOf(a) - rankOf(b) || a.createdMs - b.createdMs || (a.subject < b.subject ? -1 : 1));
  if (!work) return undefined;
  const taken = started.some((other) => other.repository === work.repository && other.mayInitialise);
  return { work, mayInitialise: !taken };
}

/** A restore may wait an hour for its server to empty, and takes no place meanwhile. */
function takesPlace({ phase }: Work): boolean {
  return !['Pending', 'Stopping', 'Queued', 'Resuming'].includes(phase);
}

/** A safety copy runs in its restore's place. */
export function jobsAmong(work: readonly Work[]): number {
  return new Set(work.filter(takesPlace).map(({ subject }) => subject)).size;
}
