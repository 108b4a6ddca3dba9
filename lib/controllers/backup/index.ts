import { isOpen, serverName, splitServerName, type Worlds } from '../../api/backup';
import { findCondition } from '../../api/kubernetes/conditions';
import { sameJson } from '../../support/equality';
import { IdSet } from '../../support/id-set';
import { GameServerBackups } from '../../api/backup/game-server-backup';
import { GameServerRestores } from '../../api/backup/game-server-restore';
import { RepositoryChecks } from '../../api/backup/repository-check';
import { controllerOf, setKeyOf } from '../../api/kubernetes/ownership';
import { keyOf, type KubeObject, refOf } from '../../api/kubernetes/object';
import { halfRestored, holdsServer } from './policy/holds';
import { worldKeyOf } from './policy/tasks';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';
import { at } from '../../runtime/next';
import type { Next } from '../../runtime/queue';
import { reconcileBackup } from './backups';
import { BackupCaches, markedWorldOf, setKeyOfWorld } from './caches';
import { reconcileCheck } from './checks';
import { admitNext } from './dispatch';
import { registerBackupMetrics } from './metrics';
import { reconcileRestore } from './restore/reconcile';
import { Schedules } from './schedules';

export interface BackupOptions {
  readonly maxJobs: number;
  /** The pods of game servers. */
  readonly pods: Cache<KubeObject>;
}

/** The least time between the starts of any two backups, restores or checks. */
const STAGGER_MS = 1000;
const COALESCE_MS = 500;
/** In the queue that otherwise holds sets' keys. */
const NEXT_TURN = 'next turn';

/** Registers the backup, restore and check controllers. Returns what the GameServerSet controller needs from them. */
export function registerBackups(manager: Manager, { maxJobs, pods }: BackupOptions): Worlds {
  const { kube, clock } = manager;
  const caches = new BackupCaches(manager);
  const context = { caches, kube, clock, events: manager.events('backup-controller') };
  const schedules = new Schedules(manager, maxJobs, context);
  const handlers: ((key: string) => void)[] = [];
  const tellSet = (key: string): void => handlers.forEach((handler) => handler(key));

  let nextStartMs = 0;
  async function plan(key: string): Promise<Next> {
    if (key === NEXT_TURN) {
      if (clock.now() >= nextStartMs && (await admitNext(maxJobs, context))) nextStartMs = clock.now() + STAGGER_MS;
      return at(clock.now() < nextStartMs ? nextStartMs : Infinity, clock);
    }
    const before = schedules.health.get(key)?.condition;
    const next = await schedules.reconcile(key);
    if (!sameJson(before, schedules.health.get(key)?.condition)) tellSet(key);
    plans.add(NEXT_TURN);
    return next;
  }
  // One worker, so that nothing is admitted while a prune is being started, and no place is given twice.
  const plans = manager.control({ name: 'backup-schedule', reconcile: plan });
  // An exec in a game occupies a worker for as long as it runs.
  const workers = maxJobs + 4;
  const backups = manager.control({ name: 'backup', workers, reconcile: (key) => reconcileBackup(key, context) });
  const restores = manager.control({ name: 'restore', workers: 4, reconcile: (key) => reconcileRestore(key, context) });
  const checks = manager.control({ name: 'repository-check', reconcile: (key) => reconcileCheck(key, context) });

  const wakeRestores = (key: string | undefined): void => {
    if (key) for (const { metadata } of caches.restoresOfSet.get(key)) restores.add(keyOf(metadata));
  };
  const wakeSet = (key: string): void => {
    if (caches.sets.get(key)?.spec.shardkit?.backup || schedules.health.has(key))
      plans.add(key, { delayMs: COALESCE_MS });
    wakeRestores(key);
  };
  const wakeNamespace = (namespace: string | undefined): void => {
    for (const key of schedules.health.keys())
      if (key.startsWith(`${namespace}/`)) plans.add(key, { delayMs: COALESCE_MS });
  };
  const wakeOwner = (job: KubeObject | undefined): void => {
    const owner = job && controllerOf(job);
    if (!owner) return;
    const key = keyOf({ namespace: job.metadata?.namespace, name: owner.name });
    if (owner.kind === GameServerBackups.kind) backups.add(key);
    else if (owner.kind === GameServerRestores.kind) restores.add(key);
    else if (owner.kind === RepositoryChecks.kind) checks.add(key);
    else wakeSet(key);
  };

  caches.backups.onChange((now, before) => {
    backups.add(keyOf((now ?? before)!.metadata));
    if (now && before && isOpen(now) && now.status?.phase === before.status?.phase) return;
    plans.add(NEXT_TURN);
    wakeSet(setKeyOfWorld(worldKeyOf((now ?? before)!)));
  });
  caches.restores.onChange((now, before) => {
    restores.add(keyOf((now ?? before)!.metadata));
    if (now?.status?.phase === before?.status?.phase && now && before) return;
    const key = setKeyOfWorld(worldKeyOf((now ?? before)!));
    plans.add(NEXT_TURN);
    wakeSet(key);
    tellSet(key);
  });
  caches.checks.onChange((now, before) => {
    const { metadata } = (now ?? before)!;
    checks.add(keyOf(metadata));
    plans.add(NEXT_TURN);
    wakeNamespace(metadata.namespace);
  });
  caches.marked.onChange((now, before) => {
    for (const key of [now, before].flatMap((claim) => (claim ? setKeyOfWorld(markedWorldOf(claim)) : []))) {
      wakeSet(key);
      tellSet(key);
    }
  });
  caches.jobs.onChange((now, before) => wakeOwner(now ?? before));
  caches.jobPods.onChange((now, before) => {
    const pod = (now ?? before)!;
    wakeOwner(caches.jobs.get(keyOf({ namespace: pod.metadata.namespace, name: controllerOf(pod)?.name ?? '' })));
  });
  caches.sets.onChange((now, before) => {
    if (now !== before && now?.metadata.generation === before?.metadata.generation) return;
    const key = keyOf((now ?? before)!.metadata);
    wakeSet(key);
    for (const backup of caches.backupsOfSet.get(key)) {
      if (backup.status?.phase === 'Pending') backups.add(keyOf(backup.metadata));
    }
    for (const { metadata } of caches.open().checks) checks.add(keyOf(metadata));
  });
  caches.workloads.onChange((now, before) => {
    const key = keyOf((now ?? before)!.metadata);
    (now?.metadata.generation === before?.metadata.generation ? wakeRestores : wakeSet)(key);
  });
  pods.onChange((now, before) => void (now || wakeRestores(setKeyOf(before!))));
  schedules.claims.onChange((now, before) => {
    if (now?.fingerprint !== before?.fingerprint) wakeNamespace(refOf((now ?? before)!.key).namespace);
  });

  const marked = (key: string): string[] =>
    caches
      .marksIn(key)
      .map((claim) => refOf(markedWorldOf(claim)).name)
      .filter((server) => serverName.safeParse(server).success);
  const stopped = (key: string): string[] =>
    caches.restoresOfSet
      .get(key)
      .filter(holdsServer)
      .map(({ spec }) => spec.server);
  const abandoned = (key: string): string[] => [...new Set(marked(key))].filter((one) => !stopped(key).includes(one));
  registerBackupMetrics(manager.metrics, caches, schedules.health, abandoned);

  return {
    held: (key) => IdSet.of([...stopped(key), ...marked(key)].map((server) => splitServerName(server).id)),
    conditions: (key) => {
      const { spec, status } = caches.sets.get(key) ?? {};
      // A manager that has just started has not reconciled the set yet, so keep the stored condition.
      const condition = schedules.health.get(key)?.condition ?? findCondition(status?.conditions, 'BackedUp');
      return [
        ...(spec?.shardkit?.backup && condition ? [condition] : []),
        ...halfRestored(abandoned(key), refOf(key).namespace),
      ];
    },
    onChange: (handler) => void handlers.push(handler),
  };
}
