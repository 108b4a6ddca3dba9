import { type BackupSettings, DEFAULT_CHECK_SCHEDULE, isUnfinished } from '../../../api/backup';
import { CHECK_PARTS, type RepositoryCheck } from '../../../api/backup/repository-check';
import { GameServerSets } from '../../../api/game-server-set';
import { type Cause, findCondition } from '../../../api/kubernetes/conditions';
import { apiVersionOf, type Stored } from '../../../api/kubernetes/object';
import { nextTimeMs } from '../../../support/cron';
import { completedAtMs, newestFirst, takenAtMs } from './retention';
import type { Check } from './tasks';

const RETRY_MS = 30 * 60_000;
/** How long a finished check is kept at least, so that whoever asked for it can read its result. */
const READ_WITHIN_MS = 10 * 60_000;

function resultOf({ status }: Check): Partial<Cause> {
  return findCondition(status?.conditions, 'Ready') ?? {};
}

/** Of one repository's checks, the newest that found damage, unless a later one read all the data and found none. */
export function unresolvedDamage(checks: readonly Check[]): Check | undefined {
  const isFullPass = ({ spec, status }: Check): boolean =>
    status?.phase === 'Succeeded' && !spec.listOnly && !spec.part;
  const verdict = newestFirst(checks).find((one) => isFullPass(one) || resultOf(one).reason === 'Damaged');
  return verdict && !isFullPass(verdict) ? verdict : undefined;
}

export const REPOSITORY_STATES = ['ok', 'damaged', 'unchecked'] as const;

export interface RepositoryHealth {
  readonly state: (typeof REPOSITORY_STATES)[number];
  readonly cause?: Cause | undefined;
  /** The check to create now. */
  readonly due?: Pick<Check['spec'], 'part'> | undefined;
  /** When this result next changes through time alone. */
  readonly nextMs: number;
}

/**
 * A repository's health, and the check that is due. The first check follows the first backup. Each check reads the next
 * part of the data, or all of it while there is damage.
 */
export function repositoryHealthOf(
  checks: readonly Check[],
  { checkSchedule = DEFAULT_CHECK_SCHEDULE, timeZone }: BackupSettings,
  { hasBackups, nowMs }: { hasBackups: boolean; nowMs: number },
): RepositoryHealth {
  const all = newestFirst(checks.filter(({ spec }) => !spec.listOnly));
  const [last, damage] = [all.find((one) => !isUnfinished(one)), unresolvedDamage(all)];
  const couldNotRun = last?.status?.phase === 'Failed' && last !== damage;
  const scheduledMs = last ? (nextTimeMs(checkSchedule, timeZone, takenAtMs(last)) ?? Infinity) : nowMs;
  const retryMs = couldNotRun ? completedAtMs(last) + RETRY_MS : Infinity;
  const dueMs = hasBackups && !all.some(isUnfinished) ? Math.min(scheduledMs, retryMs) : Infinity;

  const lastPart = all.find(({ spec, status }) => spec.part && status?.phase === 'Succeeded')?.spec.part ?? 0;
  const due = dueMs > nowMs ? undefined : { part: damage ? undefined : (lastPart % CHECK_PARTS) + 1 };
  const timing = { due, nextMs: due ? Infinity : dueMs };
  if (damage) {
    const message = `check ${damage.metadata.name} found damage, and no backup is removed until it is mended: ${resultOf(damage).message}`;
    return { ...timing, state: 'damaged', cause: { reason: 'RepositoryDamaged', message } };
  }
  if (!couldNotRun) return { ...timing, state: 'ok' };
  const message = `check ${last.metadata.name} could not read the repository: ${resultOf(last).message}`;
  return { ...timing, state: 'unchecked', cause: { reason: 'CheckFailed', message } };
}

/** The finished checks that a newer check of the same type and result has made redundant. */
export function expiredChecks(checks: readonly Check[], nowMs: number): Check[] {
  const ended = newestFirst(checks.filter((one) => !isUnfinished(one)));
  const sortOf = (one: Check): string => [!!one.spec.listOnly, !!one.spec.part, resultOf(one).reason].join();
  return ended
    .filter((one) => ended.find((other) => sortOf(other) === sortOf(one)) !== one)
    .filter((one) => nowMs - completedAtMs(one) > READ_WITHIN_MS);
}

/** A check that its set owns. Without a `suffix`, the API server generates the name. */
export function newCheck(
  { metadata: { namespace, name, uid } }: Stored<object>,
  spec: Omit<Check['spec'], 'set'>,
  suffix?: string,
): RepositoryCheck {
  const prefix = `${name}-${spec.listOnly ? 'list' : 'check'}-`;
  const ownerReferences = [{ apiVersion: apiVersionOf(GameServerSets), kind: GameServerSets.kind, name, uid }];
  const naming = suffix ? { name: prefix + suffix } : { generateName: prefix };
  return { metadata: { namespace, ...naming, ownerReferences }, spec: { set: name, ...spec } };
}
