import type { Pod } from 'kubernetes-types/core/v1';
import type { Progress } from '../../api/kubernetes/conditions';
import { Pods } from '../../api/kubernetes/resources';
import { StatefulSets } from '../../api/stateful-set/schema';
import { memberName } from '../../api/kubernetes/names';
import { controllerOf } from '../../api/kubernetes/ownership';
import { keyOf } from '../../api/kubernetes/object';
import { isCondemned } from './policy/claims';
import { KEEP } from './policy/lifecycle';
import { type Creation, newPod } from './policy/new-pod';
import type { PodIndex } from './policy/pod-index';
import { adopt, belongsTo } from './adoption';
import { ensureClaim, tidyClaims } from './claims';
import type { Context, LivePod, LiveSet } from './context';
import { mountObstacle } from './existing-claims';
import { failed } from './failure';
import type { FilesReader } from './files';
import type { Tally } from './event-aggregator';
import { drivePod } from './write-pod';

/** Makes an ordinal's claims and then its pod. Answers with the cause if there is no pod afterwards. */
export async function createPod(
  creation: Creation,
  roster: PodIndex,
  tally: Tally,
  files: FilesReader,
  context: Context,
): Promise<Progress | undefined> {
  const { ordinal } = creation;
  const { settings, history } = roster;
  const { set } = settings;
  const ref = { namespace: set.metadata.namespace, name: memberName(set.metadata.name, ordinal) };
  const slot = roster.slot(ordinal);
  let pod: LivePod | undefined;
  try {
    const known = context.pods.get(keyOf(ref));
    if (known && !belongsTo(set, known)) return nameTaken(set, known, context);

    await tidyClaims(slot, settings, context);
    for (const index of settings.claimTemplates.keys()) {
      const claim = slot.claims[index] ?? (await ensureClaim(ordinal, index, settings, context));
      if (!claim || isCondemned(claim, ordinal, settings)) {
        return { state: 'reconciling', reason: 'WaitingForClaim', message: `pod ${ref.name} waits for a claim to go` };
      }
    }

    const plain = newPod(creation, settings, history, context.clock.now());
    // The ConfigMap is read before the pod exists, so the pod's text is never older than its record.
    Object.assign(plain.metadata!.annotations!, await files.record(plain, ordinal));
    try {
      context.creating.add(plain);
      const obstacle = await mountObstacle(ordinal, 'create', settings, context);
      if (obstacle) return obstacle;
      pod = await shapeAndCreate(plain, settings.set, context);
    } finally {
      context.creating.delete(plain);
    }
    if (!pod) {
      const found = await context.kube.get(Pods, ref);
      if (found && !belongsTo(set, found)) return nameTaken(set, found, context);
      if (found) await adopt(set, Pods, found, context);
      return undefined;
    }
  } catch (error) {
    return failed(set, { reason: 'FailedCreate', what: `create pod ${ref.name}` }, error, context);
  }
  tally.note('SuccessfulCreate', ordinal);
  // Gates that are answered before the kubelet first looks cost it no second status. The next pass retries a failure.
  await drivePod({ pod, ordinal }, KEEP, settings, tally, context);
  return undefined;
}

/** Undefined when the name is taken. */
async function shapeAndCreate(plain: Pod, set: LiveSet, { steps, kube }: Context): Promise<LivePod | undefined> {
  const undo: (() => void)[] = [];
  let created: LivePod | undefined;
  try {
    const shaped = steps.reduce((pod, step) => {
      const next = step.mutate(pod, set.spec);
      undo.push(() => step.abandon?.(pod));
      return next;
    }, plain);
    created = await kube.createIfAbsent(Pods, shaped);
    return created;
  } finally {
    if (!created) for (const abandon of undo.reverse()) abandon();
  }
}

function nameTaken(set: LiveSet, pod: LivePod, { events }: Context): Progress {
  const { name, deletionTimestamp } = pod.metadata;
  const owner = controllerOf(pod);
  const ofEarlierSet = owner?.apiVersion === set.apiVersion && owner?.name === set.metadata.name;
  if (deletionTimestamp || ofEarlierSet) {
    return { state: 'reconciling', reason: 'NameTaken', message: `an earlier pod ${name} has yet to go` };
  }
  const why = owner ? `belongs to ${owner.kind} ${owner.name}` : 'does not match the selector';
  const message = `cannot create pod ${name}: a pod of that name ${why}; delete it, or reserve its ordinal`;
  events.warning(StatefulSets, set, 'FailedCreate', message);
  return { state: 'stalled', reason: 'NameTaken', message };
}
