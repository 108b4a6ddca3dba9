import type { Progress } from '../../api/kubernetes/conditions';
import { memberName } from '../../api/kubernetes/names';
import { keyOf } from '../../api/kubernetes/object';
import type { Plan } from './policy/decide';
import { type Intent, nextWrite } from './policy/lifecycle';
import type { Member } from './policy/replica';
import type { PodWrite } from './policy/pod-write';
import type { PodIndex } from './policy/pod-index';
import type { Settings } from './policy/settings';
import { summonsWrite } from './policy/disruption-requests';
import { hasCode } from '../../runtime/kube/error';
import { growClaims, tidyClaims } from './claims';
import type { Context } from './context';
import { createPod } from './create-pod';
import { mountObstacle } from './existing-claims';
import { failed } from './failure';
import { FilesReader } from './files';
import type { Ledger } from './reconcile-state';
import { drivePod, writeOnce } from './write-pod';

/**
 * The most pods that one pass creates, and the most that it changes, before it writes the status and yields to other
 * sets.
 */
export const PODS_PER_PASS = 250;

const ASK_AGAIN_MS = 2000;

/** The writes that are due for one ordinal whose pod is not being created. */
interface Chore {
  readonly ordinal: number;
  readonly move?: readonly [Member, Intent];
  readonly grow?: boolean;
  readonly summons?: readonly [Member, PodWrite];
  readonly unrecorded?: Member;
}

/** Carries out a plan. Every write changes a cache, which triggers the next reconcile. */
export async function act(plan: Plan, roster: PodIndex, ledger: Ledger, context: Context): Promise<void> {
  const { metadata } = roster.settings.set;
  ledger.askAgainAtMs = undefined;
  const pass = { nowMs: context.clock.now(), limit: PODS_PER_PASS };
  const files = new FilesReader(roster.settings, context.kube);
  // Stop as soon as the spec changes, so that a scale-down which has just been undone deletes no more pods.
  const superseded = (): boolean => {
    const live = context.sets.get(keyOf(metadata))?.metadata;
    return live?.uid !== metadata.uid || live.generation !== metadata.generation;
  };
  const inTurn = (work: () => Promise<Progress | undefined>): ReturnType<typeof work> =>
    context.limiter.run(async () => (superseded() ? undefined : work()));
  await Promise.all([
    ledger.creations.attempt(plan.create, pass, (creation) =>
      inTurn(() => createPod(creation, roster, ledger.tally, files, context)),
    ),
    ledger.updates.attempt(choresOf(plan, roster, pass.nowMs), pass, (chore) =>
      inTurn(() => perform(chore, roster, ledger, files, context)),
    ),
  ]);
  if (!superseded()) await ledger.resizer.grow(roster, pass, context);
}

function choresOf(plan: Plan, { untidy, settings }: PodIndex, nowMs: number): Chore[] {
  const chores = new Map<number, Chore>();
  for (const move of plan.intents) {
    const { ordinal } = move[0];
    if (nextWrite(...move, settings, nowMs)) chores.set(ordinal, { ordinal, move });
    else if (move[0].unrecorded) chores.set(ordinal, { ordinal, unrecorded: move[0] });
  }
  for (const [member, purpose] of plan.summonses) {
    const { ordinal } = member;
    const write = summonsWrite(member, purpose);
    if (write && !chores.has(ordinal)) chores.set(ordinal, { ordinal, summons: [member, write] });
  }
  for (const { ordinal } of plan.grow) chores.set(ordinal, { ordinal, ...chores.get(ordinal), grow: true });
  for (const ordinal of untidy.keys()) chores.set(ordinal, { ordinal, ...chores.get(ordinal) });
  for (const { ordinal } of plan.create) chores.delete(ordinal);
  return [...chores.values()];
}

async function perform(
  { ordinal, move, grow, summons, unrecorded }: Chore,
  roster: PodIndex,
  ledger: Ledger,
  files: FilesReader,
  context: Context,
): Promise<Progress | undefined> {
  const { settings } = roster;
  const { tally } = ledger;
  const slot = roster.slot(ordinal);
  try {
    // A claim's owner references decide whether it is deleted with its pod, so correct them before touching the pod.
    await tidyClaims(slot, settings, context);
    if (grow) {
      await growClaims(slot, settings, context);
      tally.note('SuccessfulResize', ordinal);
    }
    // Do not stop a game if its replacement pod could not start.
    if (move?.[1].to === 'delete' && move[1].why === 'Outdated') {
      const obstacle = await mountObstacle(ordinal, 'replace', settings, context);
      if (obstacle) return obstacle;
    }
  } catch (error) {
    if (hasCode(error, 404, 409)) return undefined;
    const what = `${grow ? 'grow' : 'update'} the claims of pod ${memberName(settings.set.metadata.name, ordinal)}`;
    return failed(settings.set, { reason: grow ? 'FailedResize' : 'FailedUpdatePVC', what }, error, context);
  }
  try {
    const member = unrecorded ?? move?.[0] ?? summons?.[0];
    const annotations = unrecorded
      ? await files.record(unrecorded.pod, ordinal)
      : member && (await files.correction(member));
   if (member && annotations) {
      return await writeOnce(member.pod, { to: 'pod', patch: { metadata: { annotations } } }, settings, context);
    }
    const obstacle = move?.[1].to === 'delete' && move[1].why === 'Outdated' && (await files.obstacle(move[0]));
    if (obstacle) return obstacle;
  } catch (error) {
    const what = `read the files of pod ${memberName(settings.set.metadata.name, ordinal)}`;
    return failed(settings.set, { reason: 'FailedUpdate', what }, error, context);
  }
  if (summons) return writeOnce(summons[0].pod, summons[1], settings, context);
  if (move && (await isOccupiedNow(...move, settings, context))) {
    ledger.askAgainAtMs = context.clock.now() + ASK_AGAIN_MS;
    return undefined;
  }
  return move && drivePod(...move, settings, tally, context);
}

/**
 * Checks for players just before a disruption. The protected label is not enough: it lags behind the server's state,
 * and is not written at all while the game manager is down.
 */
async function isOccupiedNow(member: Member, intent: Intent, { set }: Settings, context: Context): Promise<boolean> {
  const disturbs = !member.finished && (intent.to === 'delete' || intent.to === 'update');
  return disturbs && !!set.spec.shardkit?.spareProtected && (await context.isOccupied(member.pod, set.spec.shardkit.coverage));
}
