import type { Service } from 'kubernetes-types/core/v1';
import { Claims, Services } from '../../../api/kubernetes/resources';
import { sameJson } from '../../../support/equality';
import { type GameServerSet, GameServerSets } from '../../../api/game-server-set/schema';
import { DEFAULT_MAX_SERVERS, TEMPLATE_LABEL } from '../../../api/server-template/schema';
import { memberName } from '../../../api/kubernetes/names';
import { controllerReference } from '../../../api/kubernetes/ownership';
import { keyOf, type Stored } from '../../../api/kubernetes/object';
import { messageOf } from '../../../runtime/log';
import { KeyedMutex } from '../../../support/keyed-mutex';
import { type CommandOf, type CommandResult, Refusal } from '../../protocol';
import { instanceOf } from '../instance';
import { declarerOf, requireConfirmation, warningOf } from '../owners';
import type { Territory } from '../territory';
import { type Errand, meant, record } from './errand';

type Creation = CommandOf<'createDedicated'>;
type Created = CommandResult<'createDedicated'>;

const creations = new KeyedMutex<Territory>();

/** One at a time, or several could each find room under a template's limit. */
export function createDedicated(command: Creation, errand: Errand): Promise<Created> {
  return creations.run(errand.territory, () => create(command, errand));
}

async function create(command: Creation, errand: Errand): Promise<Created> {
  const { namespace, name, settings = {} } = command;
  const { kube, territory } = errand;
  const template = territory.templates.get(keyOf({ namespace, name: command.template }));
  if (!template) throw new Refusal('NotFound', `namespace ${namespace} has no template ${command.template}`);
  const { set, service } = instanceOf(template, name, settings);
  const taken = new Refusal('Conflict', `the name ${name} is taken in namespace ${namespace}; choose another`);

  const siblings = await kube.list(GameServerSets, {
    namespace,
    labelSelector: `${TEMPLATE_LABEL}=${command.template}`,
  });
  // An agent that died between the two writes left the set without its Service. The same request finishes the work.
  const begun = siblings.find((other) => other.metadata.name === name && sameJson(other.spec, set.spec));
  const { maxServers = DEFAULT_MAX_SERVERS } = template.spec;
  if (!begun && siblings.length >= maxServers && siblings.every((other) => other.metadata.name !== name)) {
    throw new Refusal('Exhausted', `the template ${command.template} allows ${maxServers} servers; delete one first`);
  }
  if (!(await kube.createIfAbsent(Services, service, { dryRun: true }))) throw taken;
  await refuseForeignWorld(command, set, errand);
  const made = begun ?? (await kube.createIfAbsent(GameServerSets, set));
  if (!made) throw taken;
  await record(errand, GameServerSets, made, 'Created', `created it from the template ${command.template}`);
  await addService(made, service, errand);
  return { name, server: memberName(name, 0) };
}

/** Claims outlive their set, and a new set of the same name mounts them. */
async function refuseForeignWorld(
  { namespace, name, template }: Creation,
  set: GameServerSet,
  { kube }: Errand,
): Promise<void> {
  for (const { metadata } of set.spec.gameServerTemplate?.volumeClaimTemplates ?? []) {
    const claimName = `${metadata?.name}-${memberName(name, 0)}`;
    const [claim] = await kube.list(Claims, { namespace, fieldSelector: `metadata.name=${claimName}` });
    if (claim && claim.metadata.labels?.[TEMPLATE_LABEL] !== template) {
      throw new Refusal(
        'Conflict',
        `the volume ${claimName} holds the world of another kind of server; choose another name`,
      );
    }
  }
}

/** It goes with the set. Half a server is no use, so this is written even if the command has just run out. */
async function addService(set: Stored<GameServerSet>, service: Service, { territory }: Errand): Promise<void> {
  const ownerReferences = [{ ...controllerReference(GameServerSets, set), blockOwnerDeletion: undefined }];
  try {
    await territory.manager.kube.create(Services, { ...service, metadata: { ...service.metadata, ownerReferences } });
  } catch (error) {
    const advice = 'repeat the request to add it, or delete the server';
    throw new Refusal(
      'Unknown',
      `${set.metadata.name} was made, but perhaps not its Service (${messageOf(error)}); ${advice}`,
    );
  }
}

export async function deleteDedicated(
  { namespace, set: target, confirm }: CommandOf<'deleteDedicated'>,
  errand: Errand,
): Promise<CommandResult<'deleteDedicated'>> {
  const { name, uid } = target;
  const set = meant(await errand.kube.get(GameServerSets, { namespace, name }), 'set', target);
  if (!set.metadata.labels?.[TEMPLATE_LABEL]) {
    throw new Refusal('Forbidden', `${name} was not made from a template; remove it where it is declared`);
  }
  if (set.metadata.deletionTimestamp) return { changed: false };
  const declarer = declarerOf(set.metadata, 'spec');
  requireConfirmation(declarer ? [warningOf(name, 'spec', declarer)] : [], confirm);
  const changed = await errand.kube.delete(GameServerSets, set.metadata, { uid });
  if (changed) await record(errand, GameServerSets, set, 'Deleted', 'deleted it');
  return { changed };
}
