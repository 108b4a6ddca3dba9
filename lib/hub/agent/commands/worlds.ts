import { isOpen, splitServerName } from '../../../api/backup';
import { GameServers } from '../../../api/game-server/schema';
import { GameServerBackups } from '../../../api/backup/game-server-backup';
import { GameServerRestores } from '../../../api/backup/game-server-restore';
import { GameServerSets } from '../../../api/game-server-set/schema';
import { keyOf } from '../../../api/kubernetes/object';
import { scheduledName } from '../../../controllers/backup/policy/schedule';
import { idsOf } from '../../../controllers/game-server-set/policy/scaling';
import { type CommandOf, type CommandResult, Refusal } from '../../protocol';
import { ACTOR_ANNOTATION, type Errand, record } from './errand';

type World = Pick<CommandOf<'backUp'>, 'namespace' | 'server'>;

export async function backUp(world: CommandOf<'backUp'>, errand: Errand): Promise<CommandResult<'backUp'>> {
  const { namespace, server } = world;
  const { kube, actor, territory } = errand;
  requireBackups(world, errand);
  requireNoneOpen(await kube.list(GameServerBackups, { namespace }), server, 'backup');
  const generateName = `${scheduledName(server, territory.manager.clock.now())}-`;
  const metadata = { namespace, generateName, annotations: { [ACTOR_ANNOTATION]: actor } };
  const { name } = (await kube.create(GameServerBackups, { metadata, spec: { server } })).metadata;
  await recordOn(world, errand, 'BackupRequested', `asked for the backup ${name}`);
  return { name };
}

/** Always from the server's own backups, and always with a safety copy, so that no world can be read or lost this way. */
export async function restore(world: CommandOf<'restore'>, errand: Errand): Promise<CommandResult<'restore'>> {
  const { namespace, server, backup: from } = world;
  const { kube, actor } = errand;
  requireBackups(world, errand);
  if (from !== undefined) {
    const backup = (await kube.list(GameServerBackups, { namespace, fieldSelector: `metadata.name=${from}` }))[0];
    if (backup?.spec.server !== server) throw new Refusal('NotFound', `${server} has no backup ${from}`);
    if (!backup.status?.snapshot) throw new Refusal('Conflict', `the backup ${from} has not succeeded; pick another`);
  }
  requireNoneOpen(await kube.list(GameServerRestores, { namespace }), server, 'restore');
  const metadata = { namespace, generateName: `${server}-`, annotations: { [ACTOR_ANNOTATION]: actor } };
  const { name } = (await kube.create(GameServerRestores, { metadata, spec: { server, from } })).metadata;
  await recordOn(world, errand, 'RestoreRequested', `asked to restore ${from ?? 'the newest backup'}, as ${name}`);
  return { name };
}

function requireBackups({ namespace, server }: World, { territory }: Errand): void {
  const { metadata, spec } = territory.setOfServer(namespace, server);
  const workload = territory.workloads.get(keyOf(metadata));
  if (!workload || !idsOf(workload.spec).running.has(splitServerName(server).id)) {
    throw new Refusal('NotFound', `the set ${metadata.name} has no server ${server}`);
  }
  if (!spec.shardkit?.backup)
    throw new Refusal('Conflict', `the set ${metadata.name} has no backups; give it the backup prop`);
}

function requireNoneOpen(
  tasks: readonly (Parameters<typeof isOpen>[0] & { spec: { server: string } })[],
  server: string,
  noun: string,
): void {
  if (tasks.some((task) => task.spec.server === server && isOpen(task))) {
    throw new Refusal('Conflict', `a ${noun} of ${server} is under way; wait for its end`);
  }
}

/** A stopped server may have no object of its own. */
function recordOn({ namespace, server: name }: World, errand: Errand, reason: string, deed: string): Promise<void> {
  const server = errand.territory.servers.get(keyOf({ namespace, name }));
  if (server) return record(errand, GameServers, server, reason, deed);
  return record(errand, GameServerSets, errand.territory.setOfServer(namespace, name), reason, deed);
}
