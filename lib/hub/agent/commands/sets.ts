import { sameJson } from '../../../support/equality';
import { formatFieldError } from '../../../support/field-error';
import { IdSet } from '../../../support/id-set';
import { type GameServerSet, GameServerSets, type GameServerSetSpec } from '../../../api/game-server-set/schema';
import { TEMPLATE_LABEL } from '../../../api/server-template/schema';
import { keyOf, type Stored } from '../../../api/kubernetes/object';
import { refusalsOf } from '../../../api/schema/validate';
import { hasCode } from '../../../runtime/kube/error';
import { type CommandOf, type CommandResult, Refusal, type Target } from '../../protocol';
import { declarerOf, requireConfirmation, takenFrom, warningOf } from '../owners';
import { revisionsOf, rolledBack } from '../revisions';
import { isDedicated } from '../views';
import { type Errand, meant, record } from './errand';

type LiveSet = Stored<GameServerSet>;
type Changed = CommandResult<'scale'>;

interface Edit {
  /** The one field that it changes. */
  readonly field: string;
  readonly reason: string;
  /** The spec as it should be, and what to say of that. */
  plan(set: LiveSet): Plan | Promise<Plan>;
}

interface Plan {
  readonly spec: GameServerSetSpec;
  readonly deed: string;
}

const MOST_TRIES = 10;

export function scale(command: CommandOf<'scale'>, errand: Errand): Promise<Changed> {
  const { replicas } = command;
  return edit(command, errand, {
    field: 'spec.replicas',
    reason: 'Scaled',
    plan({ metadata, spec }) {
      // Or the template's limit on servers would mean nothing.
      if (metadata.labels?.[TEMPLATE_LABEL] && replicas !== 1) {
        throw new Refusal('Conflict', `${metadata.name} is one server made from a template; stop or delete it instead`);
      }
      return { spec: { ...spec, replicas }, deed: `scaled it from ${spec.replicas} to ${replicas}` };
    },
  });
}

export function pauseOrResume(command: CommandOf<'pause' | 'resume'>, errand: Errand): Promise<Changed> {
  const pausing = command.type === 'pause';
  return edit(command, errand, {
    field: 'spec.updateStrategy.rollingUpdate.paused',
    reason: pausing ? 'Paused' : 'Resumed',
    plan({ metadata, spec }) {
      const deed = `${pausing ? 'paused' : 'resumed'} its rollout`;
      const { type, rollingUpdate } = spec.updateStrategy ?? {};
      if ((rollingUpdate?.paused ?? false) === pausing) return { spec, deed };
      // Adding the block would turn rolling updates on.
      if (type === 'OnDelete' && !rollingUpdate) {
        throw new Refusal(
          'Conflict',
          `${metadata.name} updates a server only when it restarts, so it has no rollout to pause`,
        );
      }
      const updateStrategy = { type, rollingUpdate: { ...rollingUpdate, paused: pausing || undefined } };
      return { spec: { ...spec, updateStrategy }, deed };
    },
  });
}

export async function rollBack(command: CommandOf<'rollBack'>, errand: Errand): Promise<CommandResult<'rollBack'>> {
  let revision = '';
  const { changed } = await edit(command, errand, {
    field: 'spec.gameServerTemplate',
    reason: 'RolledBack',
    async plan(set) {
      const { name } = set.metadata;
      const workload = errand.territory.workloads.get(keyOf(set.metadata));
      const revisions = await revisionsOf(set, errand.territory);
      const isSeen = [set, workload].every((one) => one?.status?.observedGeneration === one?.metadata.generation);
      const newest = workload?.status?.updateRevision;
      if (!isSeen && !command.revision) {
        throw new Refusal('Conflict', `${name} has only just changed; try again in a moment, or name the revision`);
      }
      const found = revisions.find(({ metadata }) =>
        command.revision ? metadata.name === command.revision : metadata.name !== newest,
      );
      if (!found)
        throw new Refusal(
          'NotFound',
          `${name} has no ${command.revision ? `revision ${command.revision}` : 'earlier revision'}`,
        );
      revision = found.metadata.name;
      const spec = isSeen && revision === newest ? set.spec : rolledBack(set.spec, found);
      return { spec, deed: `rolled it back to revision ${revision}` };
    },
  });
  return { changed, revision };
}

/** Restores and kills hold ids too, but never in the set's spec, so a start cannot let a half-restored world run. */
export function stopOrStart(command: CommandOf<'stop' | 'start'>, errand: Errand): Promise<Changed> {
  const stopping = command.type === 'stop';
  return edit(command, errand, {
    field: 'spec.shardkit.heldIds',
    reason: stopping ? 'Stopped' : 'Started',
    plan(set) {
      const { metadata, spec } = set;
      if (!isDedicated(set))
        throw new Refusal('Conflict', `${metadata.name} is not a dedicated server; scale it instead`);
      const deed = stopping ? 'stopped it' : 'started it';
      const [held, own] = [IdSet.of(spec.shardkit?.heldIds), IdSet.of([0])];
      if (held.has(0) === stopping) return { spec, deed };
      const next = stopping ? held.union(own) : held.minus(own);
      return {
        spec: { ...spec, shardkit: { ...spec.shardkit, heldIds: next.size > 0 ? next.toList() : undefined } },
        deed,
      };
    },
  });
}

/** Writes only the version that it judged. A conflict means that nothing was written, so looking again repeats nothing. */
async function edit(
  { namespace, set: target, confirm }: { namespace: string; set: Target; confirm?: boolean | undefined },
  errand: Errand,
  { field, reason, plan }: Edit,
): Promise<Changed> {
  const { kube, territory } = errand;
  for (let tries = 1; ; tries++) {
    const set = meant(await kube.get(GameServerSets, { namespace, name: target.name }), 'set', target);
    const { metadata } = set;
    const { spec, deed } = await plan(set);
    if (sameJson(spec, set.spec)) return { changed: false };
    const next = { ...set, spec: JSON.parse(JSON.stringify(spec)) as GameServerSetSpec };
    const [fault] = refusalsOf(GameServerSets, next, set);
    if (fault) throw new Refusal('Invalid', formatFieldError(fault));

    const declarer = declarerOf(metadata, field);
    const owners = [field === 'spec.replicas' ? territory.scalerOf(set) : undefined, declarer];
    const warnings = owners.flatMap((owner) => (owner ? warningOf(metadata.name, field, owner) : []));
    requireConfirmation(warnings, confirm);
    const annotations = declarer && { ...metadata.annotations, ...takenFrom(metadata, field, declarer) };
    const patch = [
      { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
      { op: 'replace', path: '/spec', value: spec },
      ...(annotations ? [{ op: 'add', path: '/metadata/annotations', value: annotations }] : []),
    ];
    try {
      await kube.patch(GameServerSets, metadata, patch, { type: 'json' });
    } catch (error) {
      if (hasCode(error, 409) && tries < MOST_TRIES) continue;
      throw error;
    }
    const overruled = warnings.map(({ owner }) => `, overruling ${owner.name}`).join('');
    await record(errand, GameServerSets, set, reason, deed + overruled);
    return { changed: true };
  }
}
