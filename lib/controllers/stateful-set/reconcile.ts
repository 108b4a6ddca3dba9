import { type Cause, findCondition } from '../../api/kubernetes/conditions';
import { Pods } from '../../api/kubernetes/resources';
import { sameJson } from '../../support/equality';
import { formatFieldError } from '../../support/field-error';
import { IdSet } from '../../support/id-set';
import { StatefulSets, type StatefulSetStatus } from '../../api/stateful-set/schema';
import { isControlledBy } from '../../api/kubernetes/ownership';
import { keyOf } from '../../api/kubernetes/object';
import { storedErrorsOf } from '../../api/schema/validate';
import { decide } from './policy/decide';
import { nextDeadlineMs } from './policy/progress';
import { History } from './policy/revisions';
import { PodIndex } from './policy/pod-index';
import { settingsOf } from './policy/settings';
import { stalledStatus, statusOf } from './policy/status';
import { hasCode } from '../../runtime/kube/error';
import type { Next } from '../../runtime/queue';
import { act, PODS_PER_PASS } from './act';
import { adopt, release, search } from './adoption';
import type { Context, LiveSet } from './context';
import { keepClaims } from './existing-claims';
import { failed } from './failure';
import { pruneHistory, recordHistory } from './history';
import { Ledger } from './reconcile-state';

/** A status that differs only in its counts and messages waits this long after the last one. */
const STATUS_INTERVAL_MS = 1000;

export async function reconcile(key: string, ledgers: Map<string, Ledger>, context: Context): Promise<Next> {
  const set = context.sets.get(key);
  if (!set) {
    ledgers.delete(key);
    return { on: 'change' };
  }
  const ledger = ledgerOf(set, ledgers, context);
  if (ledger.invalid) return stall(set, ledger.invalid, context);

  const startedMs = context.clock.now();
  const deleted = set.metadata.deletionTimestamp !== undefined;
  let roster: PodIndex;
  try {
    roster = deleted ? lastRoster(set, ledger, context) : await currentRoster(set, ledger, context);
  } catch (error) {
    // Such as a quota on revisions: without a word in the status the set would just look slow.
    const attempt = { reason: 'FailedCreate', what: 'record the revision or adopt pods' };
    if (hasCode(error, 400, 403, 422)) await stall(set, failed(set, attempt, error, context), context);
    throw error;
  }
  if (!deleted) {
    // Noted before any pod is touched, so that a manager that takes over still waits for the updated ones to stay up.
    if (IdSet.of(roster.pending).minus(IdSet.of(set.status?.shardkit?.pendingOrdinals)).size > 0) {
      ledger.statusWrittenAtMs = 0;
      await report(roster, ledger, startedMs, context);
    }
    // Twice what a pass makes, so that ordinals which keep failing do not hide the ones behind them.
    await act(decide(roster, context.clock.now(), 2 * PODS_PER_PASS), roster, ledger, context);
  }
  const next = await report(roster, ledger, startedMs, context);
  if (!deleted) await pruneHistory(roster, context);
  return next;
}

function ledgerOf(set: LiveSet, ledgers: Map<string, Ledger>, { events }: Context): Ledger {
  const { uid, generation } = set.metadata;
  const earlier = ledgers.get(keyOf(set.metadata));
  if (earlier?.uid === uid && earlier.generation === generation) return earlier;

  const ledger = new Ledger(uid, generation, earlier);
  ledgers.set(keyOf(set.metadata), ledger);
  // Only a set that we have never acted on is searched for, so a restart costs no requests.
  ledger.mustSearch ||= !set.status?.updateRevision || !findCondition(set.status.conditions, 'RolledOut');
  const message = storedErrorsOf(StatefulSets, set).slice(0, 5).map(formatFieldError).join('; ');
  if (message) {
    ledger.invalid = { reason: 'InvalidSpec', message };
    if (set.status?.observedGeneration !== generation) events.warning(StatefulSets, set, 'InvalidSpec', message);
  }
  return ledger;
}

async function currentRoster(set: LiveSet, ledger: Ledger, context: Context): Promise<PodIndex> {
  if (ledger.mustSearch) {
    // Cleared first, so that a label which is lost during the search brings on another.
    ledger.mustSearch = false;
    await search(set, context).catch((error: unknown) => {
      ledger.mustSearch = true;
      throw error;
    });
  }
  if (!ledger.roster) await keepClaims(set, context);
  const advanced = set.status?.currentRevision !== ledger.roster?.history.current;
  if (!ledger.roster || ledger.revisionsChanged || advanced) {
    const { history, collisionCount } = await recordHistory(set, context);
    ledger.revisionsChanged = false;
    ledger.collisionCount = Math.max(ledger.collisionCount, collisionCount);
    ledger.open(new PodIndex(settingsOf(set), history), context);
  }
  const roster = ledger.roster!;
  ledger.refresh(roster, context, context.clock.now());
  for (const [ordinal, pod] of ledger.disputed) {
    if (isControlledBy(pod, set)) await release(set, pod, context);
    else await adopt(set, Pods, pod, context).then(() => ledger.tally.note('SuccessfulUpdate', ordinal));
  }
  ledger.refresh(roster, context, context.clock.now());
  return roster;
}

/** A set that is being deleted only counts its pods, for which the names of its revisions are enough. */
function lastRoster(set: LiveSet, ledger: Ledger, context: Context): PodIndex {
  const { currentRevision = '', updateRevision = '' } = set.status ?? {};
  const history = new History(new Map(), currentRevision, updateRevision);
  if (!ledger.roster) ledger.open(new PodIndex(settingsOf(set), history), context);
  return ledger.roster!;
}

/** Writes the status as things stand after the pass, and says when to come back. */
async function report(roster: PodIndex, ledger: Ledger, startedMs: number, context: Context): Promise<Next> {
  const { kube, events, clock } = context;
  const set = context.sets.get(keyOf(roster.settings.set.metadata));
  if (set?.metadata.uid !== ledger.uid || set.metadata.generation !== ledger.generation) return { on: 'change' };

  const nowMs = clock.now();
  // A time that came during the pass has not been acted on, and refreshing would forget it.
  const overdueMs = nextDeadlineMs(roster, startedMs);
  ledger.refresh(roster, context, nowMs);
  const plan = decide(roster, nowMs, 0);
  const { collisionCount, creations, updates, resizer } = ledger;
  const findings = {
    nowMs,
    collisionCount,
    failedCreate: creations.cause,
    failedUpdate: updates.cause,
    missized: resizer.mismatchesOf(roster),
  };
  const status = statusOf(set.status, roster, plan, findings);

  const deadlines = [
    overdueMs,
    nextDeadlineMs(roster, nowMs),
    creations.nextTryMs,
    updates.nextTryMs,
    resizer.nextTryMs,
    ledger.askAgainAtMs,
  ];
  if (!sameJson(status, set.status)) {
    const dueMs = sameJson(gistOf(status), gistOf(set.status)) ? ledger.statusWrittenAtMs + STATUS_INTERVAL_MS : 0;
    if (nowMs < dueMs) deadlines.push(dueMs);
    else {
      await kube.writeStatus(StatefulSets, set, status);
      ledger.statusWrittenAtMs = nowMs;
      const [blocked] = plan.blocked.values();
      const stalled = findCondition(status.conditions, 'Stalled');
      const news = stalled && stalled.reason !== findCondition(set.status?.conditions, 'Stalled')?.reason;
      if (news && !creations.cause && !updates.cause) {
        const inPlace = blocked && blocked.reason !== 'FailedUpdatePVC';
        events.warning(StatefulSets, set, inPlace ? 'FailedUpdatePodInPlace' : stalled.reason!, stalled.message!);
      }
    }
  }
  const atRest = !findCondition(status.conditions, 'Reconciling');
  deadlines.push(ledger.tally.report(set, events, { atRest, nowMs }));

  const nextMs = Math.min(...deadlines.filter((time) => time !== undefined));
  return nextMs === Infinity || set.metadata.deletionTimestamp
    ? { on: 'change' }
    : { on: 'timer', afterMs: nextMs - clock.now() };
}

/** What somebody may be waiting for, and so is written at once. */
function gistOf(status: StatefulSetStatus | undefined): unknown {
  const { observedGeneration, currentRevision, updateRevision, conditions } = status ?? {};
  return [observedGeneration, currentRevision, updateRevision, conditions?.map(({ type, status }) => [type, status])];
}

async function stall(set: LiveSet, { reason, message }: Cause, { kube, clock }: Context): Promise<Next> {
  await kube.writeStatus(StatefulSets, set, stalledStatus(set, { reason, message }, clock.now()));
  return { on: 'change' };
}
