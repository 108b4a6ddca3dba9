import type { Pod } from 'kubernetes-types/core/v1';
import type { Cause as Obstacle } from '../api/kubernetes/conditions';
import { sameJson } from '../support/equality';
import { IdSet } from '../support/id-set';
import type { GameServer } from '../api/game-server/schema';
import { drainNoticeOn, type Protection, protectionOf, WANTED_FOR_ANNOTATION } from '../api/protection';
import type { Stored } from '../api/kubernetes/object';
import { patchedMetadata } from '../api/kubernetes/metadata-patch';
import { protectionMarks } from '../controllers/protection/policy/protection';
import { type SizeMismatch, sizeMismatchesOf } from '../controllers/stateful-set/policy/claim-size';
import { decide } from '../controllers/stateful-set/policy/decide';
import { filesRecord, lacksFilesRecord } from '../controllers/stateful-set/policy/files';
import type { Intent } from '../controllers/stateful-set/policy/lifecycle';
import type { Member } from '../controllers/stateful-set/policy/replica';
import type { Creation } from '../controllers/stateful-set/policy/new-pod';
import { History } from '../controllers/stateful-set/policy/revisions';
import { wayOf } from '../controllers/stateful-set/policy/rollout';
import { PodIndex } from '../controllers/stateful-set/policy/pod-index';
import { type Settings, settingsOf } from '../controllers/stateful-set/policy/settings';
import { type Standing, workloadOf } from './standing';
import type { Subject } from './subject';

/** What eventually happens to one pod. `Killed` means that a fresh server replaces a killed one. */
export type Move = Intent | Obstacle | { readonly to: 'delete'; readonly why: 'Killed' };

export interface Fate {
  readonly member: Member;
  readonly move: Move;
  /** Set while protection delays the action. */
  readonly waitsUntil?: string | undefined;
}

/** The controllers' decisions for a set, run with unlimited budgets so that one pass shows the end result. */
export interface Rehearsal {
  readonly settings: Settings;
  readonly history: History;
  readonly create: readonly Creation[];
  /** Each pod that is changed or is left on an old template, lowest id first. */
  readonly fates: readonly Fate[];
  readonly grow: readonly number[];
  /** The claims whose size would differ from their template's. */
  readonly missized: readonly SizeMismatch[];
  /** Unready pods that the change does not touch. They count against `maxUnavailable` for as long as they last. */
  readonly down: readonly number[];
}

const WHY = { ScaleDown: 'Surplus', Stop: 'Held', Restart: 'Requested' } as const;

export function rehearse(set: Subject, standing: Standing, nowMs: number): Rehearsal {
  const { workload, scaling } = workloadOf(set, standing);
  const killed = scaling?.replacing ?? IdSet.EMPTY;
  const settings = settingsOf(workload);
  const history = historyOf(settings, standing);
  const unhurried = { ...settings, oneByOne: false, scaleBudget: Infinity, updateBudget: Infinity, minUptimeMs: 0 };
  const roster = new PodIndex(unhurried, history);

  const protection = set.kind === 'GameServerSet' ? protectionOf(set.spec) : undefined;
  const claims = settings.growsClaims ? settings.claimTemplates.map((one) => standing.claims(one.metadata!.name!)) : [];
  const before = standing.workload ? settingsOf(standing.workload) : settings;
  const recorded = (pod: Stored<Pod>, ordinal: number): Stored<Pod> => {
    if (!lacksFilesRecord(pod, settings)) return pod;
    return {
      ...pod,
      metadata: patchedMetadata(pod.metadata, { annotations: filesRecord(pod, ordinal, before, standing.files) }),
    };
  };
  const members: Member[] = [];
  // Insert the highest ordinal first, which is the cheap order for the pod index's sorted lists.
  for (const [ordinal, listed] of [...standing.pods].sort(([a], [b]) => b - a)) {
    if (listed.metadata.deletionTimestamp) continue;
    const found = recorded(listed, ordinal);
    const server = standing.servers.get(ordinal);
    const pod = protection && server ? asIfWanted(found, server, protection, nowMs) : found;
    roster.put({ ordinal, pod, claims: claims.map((byId) => byId.get(ordinal)) }, nowMs);
   const member = roster.replica(ordinal);
    if (member) members.push(member);
  }
  members.reverse();

  const plan = decide(roster, nowMs);
  const growing = new Set(plan.grow);
  const out = new Set(plan.out);
  const fateOf = (member: Member): Fate => {
    const purpose = member.spared && plan.summonses.get(member);
    if (killed.has(member.ordinal)) return { member, move: { to: 'delete', why: 'Killed' } };
    if (growing.has(member)) return { member, move: wayOf(member, history.update, roster) };
    if (!purpose) return { member, move: plan.blocked.get(member) ?? plan.intents.get(member) ?? { to: 'keep' } };
    const move: Move =
      purpose === 'Update' ? wayOf(member, history.update, roster) : { to: 'delete', why: WHY[purpose] };
    return { member, move, waitsUntil: drainNoticeOn(member.pod)?.until };
  };
  const all = members.map(fateOf);
  return {
    settings,
    history,
    create: plan.create,
    fates: all.filter(({ member, move }) => member.outdated || !isIdle(move)),
    grow: plan.grow.map(({ ordinal }) => ordinal).sort((a, b) => a - b),
    missized: missizedOf(settings, standing),
    down: all
      .filter(({ member, move }) => out.has(member) && isIdle(move) && !member.updating && !member.ready)
      .map(({ member }) => member.ordinal),
  };
}

function missizedOf(settings: Settings, standing: Standing): SizeMismatch[] {
  // Assumed claims always match their old templates, and generating them for a large set is expensive.
  const asBefore = !standing.live && sameJson(standing.workload?.spec.volumeClaimTemplates, settings.claimTemplates);
  if (asBefore || !settings.resizesClaims) return [];
  const claims = settings.claimTemplates.map((one) => standing.claims(one.metadata!.name!));
  const ordinals = IdSet.of(claims.flatMap((byId) => [...byId.keys()]));
  return [...ordinals].flatMap((ordinal) =>
    sizeMismatchesOf({ ordinal, claims: claims.map((byId) => byId.get(ordinal)) }, settings),
  );
}

export function isIdle(move: Move): boolean {
  return 'to' in move && (move.to === 'keep' || move.to === 'wait');
}

const NEXT = 'new template';

/** As in the controller, a template that is equivalent to an existing revision reuses that revision. */
function historyOf({ set }: Settings, { templates, workload }: Standing): History {
  const { currentRevision = '', updateRevision = '' } = workload?.status ?? {};
  const all = new Map(templates).set(NEXT, set.spec.template);
  const endingIn = (update: string): History =>
    new History(all, templates.has(currentRevision) ? currentRevision : update, update);
  const history = endingIn(NEXT);
  const same = [updateRevision, ...templates.keys()].find((name) => history.between(name, NEXT)?.length === 0);
  return same === undefined ? history : endingIn(same);
}

/**
 * The pod with the protected label and drain notice that it would get, under the new settings, once a disruption is
 * requested.
 */
export function asIfWanted(pod: Stored<Pod>, server: GameServer, protection: Protection, nowMs: number): Stored<Pod> {
  const wanted = {
    ...pod,
    metadata: patchedMetadata(pod.metadata, { annotations: { [WANTED_FOR_ANNOTATION]: 'Update' } }),
  };
  const exposure = { protection, server, pod: wanted, nodeIsBeingEmptied: false, template: undefined, nowMs };
  return { ...pod, metadata: patchedMetadata(pod.metadata, protectionMarks(exposure)) };
}
