import type { Pod, PodTemplateSpec } from 'kubernetes-types/core/v1';
import { sameJson } from '../support/equality';
import { IdSet } from '../support/id-set';
import { Annotation, Label } from '../api/game-server/keys';
import { playersOn } from '../api/probes/annotations';
import { drainNoticeOn, isProtected, protectionOf } from '../api/protection';
import { type StartWait, startWaitsOf } from '../api/stateful-set/start-order';
import type { Difference } from '../api/pod-template/diff';
import { few } from '../support/wording';
import { holds } from '../controllers/stateful-set/policy/hooks';
import { editOf, restartsOf } from '../controllers/stateful-set/policy/in-place-edit';
import type { Member } from '../controllers/stateful-set/policy/replica';
import type { Creation } from '../controllers/stateful-set/policy/new-pod';
import { settingsOf } from '../controllers/stateful-set/policy/settings';
import { waitsAmong } from '../controllers/stateful-set/policy/start-order';
import { fileCause, policyCause, releasesOf, restraintOf, scalingCauses, templateCause } from './causes';
import type { Action, AddressFate, Cause, Effect, LiveServer, Step } from './outcome';
import { asIfWanted, type Fate, type Rehearsal } from './rehearsal';
import type { Standing } from './standing';
import { broughtBy, EXISTING_CLAIMS, reservedBy, type Subject } from './subject';

/** What becomes of a server's address. `before` is its pod, and `after` the template of the pod that it is to have. */
export type AddressRule = (action: Action, before: Pod, after: PodTemplateSpec | undefined) => AddressFate | undefined;

export interface Scene {
  readonly set: Subject;
  readonly standing: Standing;
  readonly addressOf: AddressRule;
}

const ORDER: readonly Action[] = ['stop', 'recreate', 'update', 'start', 'blocked', 'keep'];

const REASONS = {
  Killed: 'its opsState is Kill',
  Finished: 'its pod has ended',
  Requested: `its pod is labelled ${Label.specifiedDelete}`,
  ResizeFailed: 'its pod could not be resized',
};

/** Turns a simulation into steps, whose causes are fields of the manifest. */
export function stepsOf(scene: Scene, { settings, history, create, fates }: Rehearsal): Step[] {
  const { set, standing, addressOf } = scene;
  const old = standing.workload?.spec;
  const edits = scalingCauses(standing.set, set, [old, settings.set.spec]);
  const reserved = IdSet.of(reservedBy(set));
  const released = old && standing.workload.status?.updateRevision === history.update;
  const releases = released ? releasesOf(old, settings.set.spec) : [];
  const before = create.length > 0 && standing.workload ? settingsOf(standing.workload) : undefined;

  const switched = !sameJson(broughtBy(set), broughtBy(standing.set));
  const causesOf = ({ revision }: Member, differences: readonly Difference[]): Cause[] => [
    ...differences.map((difference) =>
      switched && difference.path[1] === 'volumes'
        ? { field: EXISTING_CLAIMS }
        : templateCause(set, difference, history.template(revision)),
    ),
    ...releases,
  ];
  const hookOf = (hook: NonNullable<Effect['hook']>, pod: Pod): Effect['hook'] =>
    holds(set.spec.lifecycle?.[hook], pod) ? hook : undefined;
  const waitsOn = (revision: string): Effect['waits'] => listed(startWaitsOf(history.template(revision)));
  const deleting = (action: Action, { pod }: Member, causes: Cause[], reason?: string): Effect => ({
    action,
    causes,
    reason,
    waits: action === 'stop' ? undefined : waitsOn(history.update),
    address: addressOf(action, pod, action === 'stop' ? undefined : history.template(history.update)),
    hook: hookOf('preDelete', pod),
  });

  const startOf = ({ ordinal, revision }: Creation): Effect => {
    const restraint = revision === history.update ? [] : [restraintOf(settings)];
    const reason = restraint.length > 0 ? 'on the old template' : undefined;
    const waits = waitsOn(revision);
    if (before?.running.has(ordinal)) return { action: 'start', causes: restraint, reason: 'it has no pod', waits };
    const causes = before?.held.has(ordinal) ? edits.held : [...edits.grown, ...edits.reserved, ...edits.start];
    return { action: 'start', causes: [...causes, ...restraint], reason, waits };
  };

  const stopOf = (member: Member, held: boolean): Effect => {
    if (standing.servers.get(member.ordinal)?.spec.opsState === 'Kill')
      return deleting('stop', member, [], REASONS.Killed);
    if (held && standing.restoring?.has(member.ordinal)) return deleting('stop', member, [], 'a restore holds it');
    const byCount = [...edits.shrunk, ...edits.start, ...(set.kind === 'StatefulSet' ? edits.reserved : [])];
    const causes = held ? edits.held : reserved.has(member.ordinal) && edits.reserved[0] ? edits.reserved : byCount;
    return deleting('stop', member, causes, causes.length > 0 ? undefined : 'it is already due to stop');
  };

  const effectOf = ({ member, move }: Fate): Effect => {
    const { pod, revision, staleFiles } = member;
    if ('reason' in move) return { action: 'blocked', causes: [], reason: `the pod ${move.message}` };
    if (move.to === 'update') {
      const edit = editOf(pod, move.differences);
      return {
        action: 'update',
        causes: causesOf(member, move.differences),
        restarts: restartsOf(pod, edit).map(({ container }) => container),
        waits: listed(waitsAmong(pod, Object.keys(edit.images))),
        address: addressOf('update', pod, history.template(move.revision)),
        hook: hookOf('inPlaceUpdate', pod),
      };
    }
    if (move.to !== 'delete') return { action: 'keep', causes: [restraintOf(settings)] };
    if (move.why === 'Surplus' || move.why === 'Held') return stopOf(member, move.why === 'Held');
    if (move.why !== 'Outdated') return deleting('recreate', member, [], REASONS[move.why]);
    const all = history.between(revision, history.update);
    if (!all) return deleting('recreate', member, releases, 'the revision of its pod no longer exists');
    const decisive = all.filter(({ path }) => move.fields.some((field) => sameJson(field, path)));
    if (staleFiles.length > 0) {
      const causes = [...staleFiles.map((path) => fileCause(settings, path)), ...causesOf(member, all)];
      return deleting('recreate', member, causes, `the text of ${few(staleFiles)} changes`);
    }
    const byPolicy = settings.podUpdatePolicy === 'ReCreate' && all.every(({ kind }) => kind !== 'fixed');
    return deleting('recreate', member, [...causesOf(member, decisive), ...(byPolicy ? [policyCause(settings)] : [])]);
  };

  const steps = new Steps();
  let last: { fate: Fate; step: Step } | undefined;
  for (const fate of fates) {
    const step = last && isAlike(fate, last.fate) ? last.step : steps.for(effectOf(fate), standing.live);
    step.ids.push(fate.member.ordinal);
    step.servers?.push(liveServerOf(fate.member.ordinal, step.action, scene, fate.waitsUntil));
    last = { fate, step };
  }
  for (const creation of create) steps.for(startOf(creation), false).ids.push(creation.ordinal);
  return steps.inOrder();
}

function listed(waits: readonly StartWait[]): Effect['waits'] {
  return waits.length > 0 ? waits : undefined;
}

/** Assumed pods share one object, so the effect is computed once for consecutive pods with the same action. */
function isAlike(a: Fate, b: Fate): boolean {
  const wayOf = ({ move }: Fate): string => ('to' in move ? move.to : move.reason);
  return a.member.pod === b.member.pod && a.member.wanted && b.member.wanted && wayOf(a) === wayOf(b);
}

/** Deleting a set skips its hooks, and waits for its occupied servers. */
export function stepsOfDeletion(scene: Scene, nowMs: number): Step[] {
  const { set, standing, addressOf } = scene;
  const protection = set.kind === 'GameServerSet' ? protectionOf(set.spec) : undefined;
  const steps = new Steps();
  for (const [id, pod] of [...standing.pods].sort(([a], [b]) => a - b)) {
    const effect = { causes: [], reason: 'the set is deleted', address: addressOf('stop', pod, undefined) };
    const step = steps.for({ action: 'stop', ...effect }, standing.live);
    step.ids.push(id);
    const server = standing.servers.get(id);
    const wanted = protection && server && asIfWanted(pod, server, protection, nowMs);
    step.servers?.push(
      liveServerOf(id, 'stop', scene, wanted && isProtected(wanted) ? drainNoticeOn(wanted)?.until : undefined),
    );
  }
  return steps.inOrder();
}

class Steps {
  private readonly steps: { readonly effect: Effect; readonly step: Step }[] = [];

  for(effect: Effect, live: boolean): Step {
    const known = this.steps.findLast((one) => sameJson(one.effect, effect));
    if (known) return known.step;
    const { action, ...rest } = effect;
    const step = { action, ids: [], ...rest, servers: live ? [] : undefined };
    this.steps.push({ effect, step });
    return step;
  }

  inOrder(): Step[] {
    return this.steps.map(({ step }) => step).sort((a, b) => ORDER.indexOf(a.action) - ORDER.indexOf(b.action));
  }
}

function liveServerOf(id: number, action: Action, { set, standing }: Scene, waitsUntil?: string): LiveServer {
  const [pod, server] = [standing.pods.get(id)!, standing.servers.get(id)];
  const players = playersOn(pod) ?? server?.status?.shardkit?.players;
  const outlivesPod = set.kind === 'GameServerSet' && set.spec.gameServerTemplate?.reclaimPolicy === 'Delete';
  const overridden = !!server?.spec.containers?.length && (action === 'update' || action === 'recreate');
  return {
    id,
    opsState: server?.spec.opsState,
    players: players?.count ?? players?.lastCount,
    address: pod.metadata.annotations?.[Annotation.address],
    waitsUntil,
    overrides: overridden ? (action === 'update' || outlivesPod ? 'kept' : 'lost') : undefined,
  };
}
