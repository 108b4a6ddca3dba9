import type { PersistentVolumeClaim } from 'kubernetes-types/core/v1';
import { DEFAULT_RETENTION } from '../../api/backup';
import { claimNamesOf } from '../../api/backup/scope';
import type { Condition } from '../../api/kubernetes/conditions';
import { Claims } from '../../api/kubernetes/resources';
import { GameServerBackups } from '../../api/backup/game-server-backup';
import { RepositoryChecks } from '../../api/backup/repository-check';
import { memberName } from '../../api/kubernetes/names';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { existingClaimsOf } from '../../api/game-server-set/server-volumes';
import { expiredChecks, newCheck, type RepositoryStanding, repositoryStandingOf } from './policy/checks';
import { expired, isRestorable } from './policy/retention';
import { backedUp, minuteOf, scheduledName, type Standing, standingsOf, type World } from './policy/schedule';
import type { Backup } from './policy/tasks';
import { fingerprintOf, worldIdOf } from './policy/world-id';
import { idsOf } from '../game-server-set/policy/scaling';
import { OnDemand } from '../../runtime/cache/on-demand';
import { hasCode } from '../../runtime/kube/error';
import type { Manager } from '../../runtime/manager';
import { at } from '../../runtime/next';
import type { Next } from '../../runtime/queue';
import type { Context, Plan } from './caches';
import { prune } from './pruning';

export interface Health {
  readonly standings: readonly Standing[];
  readonly repository?: RepositoryStanding['state'];
  readonly condition: Condition;
}

interface ClaimSummary {
  readonly key: string;
  readonly createdMs: number;
  readonly fingerprint: string;
}

function summaryOf(claim: Stored<PersistentVolumeClaim>): ClaimSummary {
  const { metadata } = claim;
  return { key: keyOf(metadata), createdMs: Date.parse(metadata.creationTimestamp), fingerprint: fingerprintOf(claim) };
}

const RETRY_MS = 30_000;

/**
 * Creates each set's backups and checks when they are due, prunes expired ones, and tracks each set's backup health.
 */
export class Schedules {
  /** By the set's key. */
  readonly health = new Map<string, Health>();
  readonly claims: OnDemand<PersistentVolumeClaim, ClaimSummary>;

  constructor(
    manager: Manager,
    private readonly maxJobs: number,
    private readonly context: Context,
  ) {
    this.claims = new OnDemand(manager, Claims, { transform: summaryOf, keysOf: ({ key }) => key });
  }

  async reconcile(key: string): Promise<Next> {
    const { caches, clock } = this.context;
    const plan = caches.planOf(key);
    await this.claims.need(key, 'reason' in plan ? [] : [plan.set.metadata.namespace!]);
    if ('reason' in plan) {
      const condition = { type: 'BackedUp', status: 'False', ...plan };
      if (plan.reason === 'InvalidSpec') this.health.set(key, { standings: [], condition });
      else this.health.delete(key);
      return { on: 'change' };
    }

    const byServer = new Map<string, Backup[]>();
    for (const backup of caches.backupsOfSet.get(key)) {
      byServer.set(backup.spec.server, [...(byServer.get(backup.spec.server) ?? []), backup]);
    }
    const nowMs = clock.now();
    const backups = caches.backupsOfSet.get(key);
    const repository = await this.scheduleChecks(plan, backups, nowMs);
    const standings = await this.scheduleBackups(plan, this.worldsOf(plan, byServer), nowMs);
    const gone = [...byServer].flatMap(([server, own]) => {
      const world = worldIdOf(this.claimsOf(plan, server).map((claim) => claim?.fingerprint));
      return expired(own, plan.settings.retention ?? DEFAULT_RETENTION, { world, nowMs });
    });
    const pruned = await prune(plan, { backups, gone }, this.maxJobs, this.context);

    const causes = standings.map(({ cause }) => cause);
    const gravestFirst = repository.state === 'damaged' ? [repository.cause, ...causes] : [...causes, repository.cause];
    const condition = backedUp([...gravestFirst, pruned.problem]);
    this.health.set(key, { standings, repository: repository.state, condition });
    const retryMs = repository.due || standings.some(({ due }) => due) ? nowMs + RETRY_MS : Infinity;
    return at(
      [...standings, pruned, repository].reduce((soonest, { nextMs }) => Math.min(soonest, nextMs), retryMs),
      clock,
    );
  }

  private async scheduleBackups({ set, settings }: Plan, worlds: World[], nowMs: number): Promise<Standing[]> {
    const standings = standingsOf(worlds, settings, nowMs);
    try {
      for (const { server } of standings.filter(({ due }) => due)) {
        const metadata = { namespace: set.metadata.namespace, name: scheduledName(server, nowMs) };
        await this.context.kube.createIfAbsent(GameServerBackups, { metadata, spec: { server } });
      }
      return standings;
    } catch (error) {
      if (!hasCode(error, 400, 403, 422)) throw error;
      const cause = { reason: 'BackupRefused', message: error.message };
      return standings.map((one): Standing => (one.due ? { ...one, state: 'failed', cause } : one));
    }
  }

  private async scheduleChecks(plan: Plan, backups: readonly Backup[], nowMs: number): Promise<RepositoryStanding> {
    const { caches, kube } = this.context;
    const { set, settings } = plan;
    const checks = caches.checksFor(plan);
    for (const { metadata } of expiredChecks(checks, nowMs)) {
      await kube.delete(RepositoryChecks, metadata, { uid: metadata.uid });
    }
    const hasBackups = backups.some((one) => isRestorable(one) && caches.secretOf(one) === settings.repositorySecret);
    const standing = repositoryStandingOf(checks, settings, { hasBackups, nowMs });
    try {
      if (standing.due) await kube.createIfAbsent(RepositoryChecks, newCheck(set, standing.due, minuteOf(nowMs)));
      return standing;
    } catch (error) {
      if (!hasCode(error, 400, 403, 422)) throw error;
      return standing.cause
        ? standing
        : { ...standing, state: 'unchecked', cause: { reason: 'CheckFailed', message: error.message } };
    }
  }

  private claimsOf({ set }: Plan, server: string): (ClaimSummary | undefined)[] {
    const { namespace } = set.metadata;
    return claimNamesOf(set.spec, server).map((name) => this.claims.under(keyOf({ namespace, name }))[0]);
  }

  private worldsOf(plan: Plan, byServer: ReadonlyMap<string, Backup[]>): World[] {
    const { set } = plan;
    const { caches } = this.context;
    const { namespace, name } = set.metadata;
    const workload = caches.workloads.get(keyOf(set.metadata));
    const restoring = new Set(caches.restoresOfSet.get(keyOf(set.metadata)).map(({ spec }) => spec.server));
    return Array.from(workload ? idsOf(workload.spec).running : [], (id) => memberName(name, id)).flatMap((server) => {
      const claims = this.claimsOf(plan, server);
      // A server that waits for a missing existing claim still runs on its old claim, so it still needs backups.
      if (claims.includes(undefined) && existingClaimsOf(set.spec).length === 0) return [];
      return {
        server,
        sinceMs: Math.max(...claims.map((claim) => claim?.createdMs ?? Date.parse(set.metadata.creationTimestamp))),
        backups: byServer.get(server) ?? [],
        restoring: restoring.has(server) || caches.marksOn(keyOf({ namespace, name: server })).length > 0,
      };
    });
  }
}
