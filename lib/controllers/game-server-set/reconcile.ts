import { GameServers } from '../../api/game-server';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set';
import { Label } from '../../api/game-server/keys';
import { type Cause, findCondition, isTrue, type Progress } from '../../api/kubernetes/conditions';
import { changesTo } from '../../api/kubernetes/metadata-patch';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { isControlledBy } from '../../api/kubernetes/ownership';
import { PROTECTION_FINALIZER } from '../../api/protection';
import type { StatefulSet } from '../../api/stateful-set';
import { holdsInPlaceUpdates } from '../../network/network-spec';
import type { Next } from '../../runtime/queue';
import { sameJson } from '../../support/equality';
import { type FieldError, formatFieldError } from '../../support/field-error';
import type { IdSet } from '../../support/id-set';
import { withHeldIds } from '../backup/policy/holds';
import { retirementPatch } from '../game-server/policy/reclaim';
import {
  deleteLeftoverWorkload,
  drainWorkload,
  needsFinalizer,
  syncBudget,
  syncDeletionWitness,
  withFinalizer,
} from '../protection';
import { isResizeStuck, STORAGE_SIZED } from '../stateful-set/policy/claim-size';
import type { GameServerSetContext, SetReconcileState } from './context';
import { decideScalePlan, type ScalePlan } from './policy/scale-plan';
import { isProgressOnly, progressDelayMs, setStatusOf } from './policy/status';
import { scaled, workloadSpecOf } from './policy/workload-spec';
import { validateStoredSet } from './validation';
import { obstacleTo, writeWorkload } from './workload';

type StoredSet = Stored<GameServerSet>;

interface SyncResult {
  readonly set: StoredSet;
  readonly obstacle?: Progress | undefined;
  readonly replacing?: number;
  readonly budgetProblem?: Cause | undefined;
}

/** A quota or an admission policy may be behind a refusal, and we do not watch those. */
const RETRY_REFUSAL_MS = 15_000;
const SCALING_FIELDS: readonly unknown[] = ['replicas', 'reserveGameServerIds', 'heldIds', 'autoscaling'];

export async function reconcile(key: string, context: GameServerSetContext): Promise<Next> {
  const { caches, kube, clock, events } = context;
  const found = caches.sets.get(key);
  if (!found) {
    context.states.delete(key);
    await deleteLeftoverWorkload(caches.workloads.get(key), context);
    return { on: 'change' };
  }
  const state = reconcileStateOf(found, context);
  const result = await (found.metadata.deletionTimestamp
    ? finalizeSet(found, context)
    : syncSet(found, state, context));
  if (!result) return { on: 'change' };
  const { set, obstacle, budgetProblem, replacing = 0 } = result;
  const { warnings } = state.validation;

  const named = caches.workloads.get(key);
  const workload = named && (isControlledBy(named, set) || set.metadata.deletionTimestamp) ? named : undefined;
  const replicaCounts = caches.replicaCountsOf(key);
  const status = setStatusOf({
    set,
    workload,
    marker: caches.markers.get(key),
    replicaCounts,
    obstacle,
    replacing,
    warnings,
    budgetProblem,
    backupConditions: context.worlds.conditions(key),
    nowMs: clock.now(),
  });
  if (isProgressOnly(status, set.status) && !sameJson(status, set.status)) {
    state.behindSinceMs ??= clock.monotonic();
    const restMs = state.behindSinceMs + progressDelayMs(caches.startingSets) - clock.monotonic();
    if (restMs > 0) return { on: 'timer', afterMs: restMs };
  }
  await kube.writeStatus(GameServerSets, set, status);
  state.behindSinceMs = undefined;

  for (const type of ['Stalled', 'SettingsIgnored', 'BudgetConflict', 'HalfRestored', 'BackedUp']) {
    const [now, before] = [status, set.status].map((status) => findCondition(status?.conditions, type));
    if (now?.status === (type === 'BackedUp' ? 'False' : 'True') && now.message !== before?.message)
      events.warning(GameServerSets, set, now.reason ?? type, now.message ?? '');
  }
  const [sized, wasSized] = [status, set.status].map((status) => findCondition(status?.conditions, STORAGE_SIZED));
  if (sized && isResizeStuck(sized.reason) && sized.reason !== wasSized?.reason)
    events.warning(GameServerSets, set, sized.reason ?? STORAGE_SIZED, sized.message ?? '');
  if (isTrue(status.conditions, 'Ready') && !isTrue(set.status?.conditions, 'Ready')) {
    events.normal(GameServerSets, set, 'Ready', `${status.readyReplicas} of ${status.replicas} servers are ready`);
  }
  const refused = obstacle?.reason === 'WorkloadRefused' || budgetProblem?.reason === 'BudgetRefused';
  return refused ? { on: 'timer', afterMs: RETRY_REFUSAL_MS } : { on: 'change' };
}

async function syncSet(
  found: StoredSet,
  { validation }: SetReconcileState,
  context: GameServerSetContext,
): Promise<SyncResult> {
  const set = await withFinalizer(found, needsFinalizer(found, context), context);
  const witnessProblem = await syncDeletionWitness(set, context);
  const workload = context.caches.workloads.get(keyOf(set.metadata));
  const result = await syncWorkload(set, workload, validation.errors, context);
  return { ...result, budgetProblem: (await syncBudget(set, context)) ?? witnessProblem };
}

/** One step of the set's deletion. Returns undefined if there is no status to write. */
async function finalizeSet(set: StoredSet, context: GameServerSetContext): Promise<SyncResult | undefined> {
  if (!set.metadata.finalizers?.includes(PROTECTION_FINALIZER)) return undefined;
  if (await drainWorkload(set, context)) return void (await withFinalizer(set, false, context));
  const waiting = context.caches.objectsOf(set.metadata).protected().length;
  const message = `the set is deleted once its occupied servers, now ${waiting}, have emptied; set one to Kill to end it now`;
  return waiting > 0 ? { set, obstacle: { state: 'reconciling', reason: 'Deleting', message } } : undefined;
}

function reconcileStateOf(set: StoredSet, { states, providers }: GameServerSetContext): SetReconcileState {
  const { uid, generation } = set.metadata;
  const key = keyOf(set.metadata);
  const known = states.get(key);
  if (known?.uid === uid && known.generation === generation) return known;
  const fresh = { uid, generation, validation: validateStoredSet(set, providers) };
  states.set(key, fresh);
  return fresh;
}

async function syncWorkload(
  found: StoredSet,
  workload: Stored<StatefulSet> | undefined,
  errors: readonly FieldError[],
  context: GameServerSetContext,
): Promise<SyncResult> {
  const { kube } = context;
  const invalid = errors.length > 0 ? invalidSpec(errors) : undefined;
  const blocked = workload && obstacleTo(found, workload);
  // An invalid template or network does not block scaling or Kill: the workload keeps its last valid template.
  const canScale =
    !invalid ||
    (workload && !errors.some(({ path }) => path.slice(1, 3).some((field) => SCALING_FIELDS.includes(field))));
  if (blocked || !canScale) return { set: found, obstacle: invalid ?? blocked };

  const restoring = (): IdSet => context.worlds.held(keyOf(found.metadata));
  const holding = { ...found, spec: withHeldIds(found.spec, restoring()) };
  const { scaling, setPatch, returning } = await confirmedScalePlan(holding, workload, context);
  const set = setPatch ? await kube.patchIfUnchanged(GameServerSets, found, setPatch) : found;
  for (const { server, pod } of returning) {
    // The GameServer controller also retires these, but may be behind. The new pod would inherit a server that is not
    // retired.
    const metadataChanges = server && isControlledBy(server, set) && changesTo(server.metadata, retirementPatch(pod));
    if (metadataChanges) await kube.patchIfUnchanged(GameServers, server, { metadata: metadataChanges });
  }

  const options = { current: workload?.spec, networkHoldsUpdates: holdsInPlaceUpdates(set.spec.network) };
  const spec = withHeldIds(set.spec, restoring());
  const whole = invalid ? undefined : workloadSpecOf(set.metadata.name, spec, scaling, options);
  const obstacle = whole ? await writeWorkload(set, workload, whole, context) : invalid;
  if (obstacle && workload) await writeWorkload(set, workload, scaled(workload.spec, spec, scaling), context);
  return { set, obstacle, replacing: scaling.replacing.size };
}

async function confirmedScalePlan(
  set: StoredSet,
  workload: StatefulSet | undefined,
  { caches, kube }: GameServerSetContext,
): Promise<ScalePlan> {
  const { namespace, name } = set.metadata;
  const objects = caches.objectsOf(set.metadata);
  const cached = decideScalePlan(set, workload, objects);
  if (!cached.scaling.ranked) return cached;

  // A server that was allocated a moment ago may still look idle in the cache.
  const servers = await kube.list(GameServers, { namespace, labelSelector: `${Label.ownerSet}=${name}` });
  const byName = new Map(servers.map((server) => [server.metadata.name, server]));
  return decideScalePlan(set, workload, {
    ...objects,
    server: (name) => byName.get(name),
    killed: () => servers.filter(({ spec }) => spec.opsState === 'Kill').map(({ metadata }) => metadata.name),
  });
}

function invalidSpec(errors: readonly FieldError[]): Progress {
  const more = errors.length > 5 ? `; and ${errors.length - 5} more` : '';
  return {
    state: 'stalled',
    reason: 'InvalidSpec',
    message: errors.slice(0, 5).map(formatFieldError).join('; ') + more,
  };
}
