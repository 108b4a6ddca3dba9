import { type GameServerSet, GameServerSets, type GameServerSetSpec } from '../../../api/game-server-set';
import { keyOf, type Stored } from '../../../api/kubernetes/object';
import { admissionErrorsOf } from '../../../api/schema/validate';
import { TEMPLATE_LABEL } from '../../../api/server-template';
import { hasCode } from '../../../runtime/kube/error';
import { sameJson } from '../../../support/equality';
import { formatFieldError } from '../../../support/field-error';
import { IdSet } from '../../../support/id-set';
import { AgentError, type CommandOf, type CommandResult, type CommandTarget } from '../../protocol';
import { declaringToolOf, requireConfirmation, takenFromAnnotation, warningOf } from '../owners';
import { revisionsOf, rolledBack } from '../revisions';
import { isDedicated } from '../views';
import { type CommandContext, recordEvent, requireSameUid } from './context';

type LiveSet = Stored<GameServerSet>;
type Changed = CommandResult<'scale'>;

interface Edit {
  /** The only field that the edit changes. */
  readonly field: string;
  readonly reason: string;
  /** Returns the new spec and the text for the event. */
  plan(set: LiveSet): PlannedEdit | Promise<PlannedEdit>;
}

interface PlannedEdit {
  readonly spec: GameServerSetSpec;
  readonly description: string;
}

const MAX_ATTEMPTS = 10;

export function scale(command: CommandOf<'scale'>, context: CommandContext): Promise<Changed> {
  const { replicas } = command;
  return edit(command, context, {
    field: 'spec.replicas',
    reason: 'Scaled',
    plan({ metadata, spec }) {
      // Scaling such a set would bypass the template's `maxServers`.
      if (metadata.labels?.[TEMPLATE_LABEL] && replicas !== 1) {
        throw new AgentError(
          'Conflict',
          `${metadata.name} is one server made from a template; stop or delete it instead`,
        );
      }
      return { spec: { ...spec, replicas }, description: `scaled it from ${spec.replicas} to ${replicas}` };
    },
  });
}

export function pauseOrResume(command: CommandOf<'pause' | 'resume'>, context: CommandContext): Promise<Changed> {
  const pausing = command.type === 'pause';
  return edit(command, context, {
    field: 'spec.updateStrategy.rollingUpdate.paused',
    reason: pausing ? 'Paused' : 'Resumed',
    plan({ metadata, spec }) {
      const description = `${pausing ? 'paused' : 'resumed'} its rollout`;
      const { type, rollingUpdate } = spec.updateStrategy ?? {};
      if ((rollingUpdate?.paused ?? false) === pausing) return { spec, description };
      // Adding a `rollingUpdate` block would turn rolling updates on.
      if (type === 'OnDelete' && !rollingUpdate) {
        throw new AgentError(
          'Conflict',
          `${metadata.name} updates a server only when it restarts, so it has no rollout to pause`,
        );
      }
      const updateStrategy = { type, rollingUpdate: { ...rollingUpdate, paused: pausing || undefined } };
      return { spec: { ...spec, updateStrategy }, description };
    },
  });
}

export async function rollBack(
  command: CommandOf<'rollBack'>,
  context: CommandContext,
): Promise<CommandResult<'rollBack'>> {
  let revision = '';
  const { changed } = await edit(command, context, {
    field: 'spec.gameServerTemplate',
    reason: 'RolledBack',
    async plan(set) {
      const { name } = set.metadata;
      const workload = context.cache.workloads.get(keyOf(set.metadata));
      const revisions = await revisionsOf(set, context.cache);
      const isSeen = [set, workload].every((one) => one?.status?.observedGeneration === one?.metadata.generation);
      const newest = workload?.status?.updateRevision;
      if (!isSeen && !command.revision) {
        throw new AgentError('Conflict', `${name} has only just changed; try again in a moment, or name the revision`);
      }
      const found = revisions.find(({ metadata }) =>
        command.revision ? metadata.name === command.revision : metadata.name !== newest,
      );
      if (!found)
        throw new AgentError(
          'NotFound',
          `${name} has no ${command.revision ? `revision ${command.revision}` : 'earlier revision'}`,
        );
      revision = found.metadata.name;
      const spec = isSeen && revision === newest ? set.spec : rolledBack(set.spec, found);
      return { spec, description: `rolled it back to revision ${revision}` };
    },
  });
  return { changed, revision };
}

/** Restores and kills also hold ids, but not in the set's spec. A start therefore cannot run a half-restored world. */
export function stopOrStart(command: CommandOf<'stop' | 'start'>, context: CommandContext): Promise<Changed> {
  const stopping = command.type === 'stop';
  return edit(command, context, {
    field: 'spec.shardkit.heldIds',
    reason: stopping ? 'Stopped' : 'Started',
    plan(set) {
      const { metadata, spec } = set;
      if (!isDedicated(set))
        throw new AgentError('Conflict', `${metadata.name} is not a dedicated server; scale it instead`);
      const description = stopping ? 'stopped it' : 'started it';
      const [held, own] = [IdSet.of(spec.shardkit?.heldIds), IdSet.of([0])];
      if (held.has(0) === stopping) return { spec, description };
      const next = stopping ? held.union(own) : held.minus(own);
      return {
        spec: { ...spec, shardkit: { ...spec.shardkit, heldIds: next.size > 0 ? next.toList() : undefined } },
        description,
      };
    },
  });
}

/** Patches with the resourceVersion that it read. After a conflict nothing was written, so it is safe to retry. */
async function edit(
  { namespace, set: target, confirm }: { namespace: string; set: CommandTarget; confirm?: boolean | undefined },
  context: CommandContext,
  { field, reason, plan }: Edit,
): Promise<Changed> {
  const { kube, cache } = context;
  for (let tries = 1; ; tries++) {
    const set = requireSameUid(await kube.get(GameServerSets, { namespace, name: target.name }), 'set', target);
    const { metadata } = set;
    const { spec, description } = await plan(set);
    if (sameJson(spec, set.spec)) return { changed: false };
    const next = { ...set, spec: JSON.parse(JSON.stringify(spec)) as GameServerSetSpec };
    const [error] = admissionErrorsOf(GameServerSets, next, set);
    if (error) throw new AgentError('Invalid', formatFieldError(error));

    const declaringTool = declaringToolOf(metadata, field);
    const owners = [field === 'spec.replicas' ? cache.scalerOf(set) : undefined, declaringTool];
    const warnings = owners.flatMap((owner) => (owner ? warningOf(metadata.name, field, owner) : []));
    requireConfirmation(warnings, confirm);
    const annotations = declaringTool && {
      ...metadata.annotations,
      ...takenFromAnnotation(metadata, field, declaringTool),
    };
    const patch = [
      { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
      { op: 'replace', path: '/spec', value: spec },
      ...(annotations ? [{ op: 'add', path: '/metadata/annotations', value: annotations }] : []),
    ];
    try {
      await kube.patch(GameServerSets, metadata, patch, { type: 'json' });
    } catch (error) {
      if (hasCode(error, 409) && tries < MAX_ATTEMPTS) continue;
      throw error;
    }
    const overruled = warnings.map(({ owner }) => `, overruling ${owner.name}`).join('');
    await recordEvent(context, GameServerSets, set, reason, description + overruled);
    return { changed: true };
  }
}
