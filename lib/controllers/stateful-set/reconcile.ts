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

/** The least time between status writes that change only counts and messages. */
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
    // Report a refusal, such as a quota on revisions, in the status. Otherwise the set would just look slow.
    const attempt = { reason: 'FailedCreate', what: 'record the revision or adopt pods' };
    if (hasCode(error, 400, 403, 422)) await stall(set, failed(set, attempt, error, context), context);
    throw error;
  }
  if (!deleted) {
    // Store the pending ordinals before touching any pod, so that a new leader still waits for updated pods to stay up.
    if (IdSet.of(roster.pending).minus(IdSet.of(set.status?.shardkit?.pendingOrdinals)).size > 0) {
      ledger.statusWrittenAtMs = 0;
      await report(roster, ledger, startedMs, context);
    }
    // Plan twice as many pods as a pass creates, so that ordinals which keep failing do not starve the later ones.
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
  // Search only for a set that we have never reconciled, so that a restart of the manager costs no list requests.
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
    // Clear the flag first, so that a label which is lost during the search triggers another search.
    ledger.mustSearch = false;
    await search(set, context).catch((error: unknown) => {
      ledger.mustSearch = true;
      throw error;
    });
  }
 let { roster } = ledger;
  if (!roster) await keepClaims(set, context);
  const advanced = set.status?.currentRevision !== roster?.history.current;
  if (!roster || ledger.revisionsChanged || advanced) {
    const { history, collisionCount } = await recordHistory(set, context);
    ledger.revisionsChanged = false;
    ledger.collisionCount = Math.max(ledger.collisionCount, collisionCount);
    roster = new PodIndex(settingsOf(set), history);
    ledger.open(roster, context);
  }
  ledger.refresh(roster, context, context.clock.now());
  for (const [ordinal, pod] of ledger.disputed) {
    if (isControlledBy(pod, set)) await release(set, pod, context);
    else await adopt(set, Pods, pod, context).then(() => ledger.tally.note('SuccessfulUpdate', ordinal));
  }
  ledger.refresh(roster, context, context.clock.now());
  return roster;
}

/** A set that is being deleted only counts its pods, which needs the names of its revisions but not their templates. */
function lastRoster(set: LiveSet, ledger: Ledger, context: Context): PodIndex {
 if (ledger.roster) return ledger.roster;
  const { currentRevision = '', updateRevision = '' } = set.status ?? {};
  const roster = new PodIndex(settingsOf(set), new History(new Map(), currentRevision, updateRevision));
  ledger.open(roster, context);
  return roster;
}

/** Writes the status after a pass, and returns when to reconcile again. */
async function report(roster: PodIndex, ledger: Ledger, startedMs: number, context: Context): Promise<Next> {
  const { kube, events, clock } = context;
  const set = context.sets.get(keyOf(roster.settings.set.metadata));
  if (set?.metadata.uid !== ledger.uid || set.metadata.generation !== ledger.generation) return { on: 'change' };

  const nowMs = clock.now();
  // Read this before refreshing, which would drop a deadline that passed during the pass and has not been acted on.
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
      const isNewlyStalled = stalled && stalled.reason !== findCondition(set.status?.conditions, 'Stalled')?.reason;
      if (isNewlyStalled && !creations.cause && !updates.cause) {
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

/** The parts of the status that clients wait for. A change to one of them is written at once. */
function gistOf(status: StatefulSetStatus | undefined): unknown {
  const { observedGeneration, currentRevision, updateRevision, conditions } = status ?? {};
  return [observedGeneration, currentRevision, updateRevision, conditions?.map(({ type, status }) => [type, status])];
}

async function stall(set: LiveSet, { reason, message }: Cause, { kube, clock }: Context): Promise<Next> {
  await kube.writeStatus(StatefulSets, set, stalledStatus(set, { reason, message }, clock.now()));
  return { on: 'change' };
}
