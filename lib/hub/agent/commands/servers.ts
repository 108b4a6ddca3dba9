import { Pods } from '../../../api/kubernetes/resources';
import { type GameServer, GameServers } from '../../../api/game-server/schema';
import { keyOf, type Stored } from '../../../api/kubernetes/object';
import { speaksFor } from '../../../controllers/game-server/policy/reclaim';
import { hasCode } from '../../../runtime/kube/error';
import { wasApplied } from '../../../runtime/kube/field-tracking';
import { type CommandOf, type CommandResult, Refusal, type ServerChange, type Target } from '../../protocol';
import { declarerOf, LAST_APPLIED, requireConfirmation, warningOf } from '../owners';
import { expired, refusalOf } from '../refusals';
import { type Errand, meant, record } from './errand';

type Outcomes = CommandResult<'updateServers'>;
type Server = Stored<GameServer>;

const AT_ONCE = 8;

export async function updateServers(command: CommandOf<'updateServers'>, errand: Errand): Promise<Outcomes> {
  const { namespace, servers, change, confirm } = command;
  const { kube, territory } = errand;
  const fields = Object.keys(change) as (keyof ServerChange)[];
  if (fields.length === 0)
    throw new Refusal('Invalid', 'the change is empty; give opsState, a priority or networkDisabled');
  const differing = ({ spec }: Server): string[] => fields.filter((field) => spec[field] !== change[field]);

  // The cache drops field managers, and few servers are ever applied, so only those are read again.
  const applied = servers.filter(({ name }) => {
    const metadata = territory.servers.get(keyOf({ namespace, name }))?.metadata;
    return metadata && (wasApplied(metadata) || metadata.annotations?.[LAST_APPLIED]);
  });
  const live = await Promise.all(applied.map(({ name }) => kube.get(GameServers, { namespace, name })));
  const warnings = live.flatMap((server) =>
    (server ? differing(server) : []).flatMap((field) => {
      const owner = declarerOf(server!.metadata, `spec.${field}`);
      return owner ? warningOf(server!.metadata.name, `spec.${field}`, owner) : [];
    }),
  );
  requireConfirmation(warnings, confirm);

  const deed = `set ${fields.map((field) => `${field} to ${change[field]}`).join(', ')}`;
  return forEach(command, errand, async (server) => {
    const { uid, generation } = server.metadata;
    // Sent even if the cache says that it is so already, since the cache may be behind.
    const written = await kube.patch(GameServers, server.metadata, { metadata: { uid }, spec: change });
    const changed = written.metadata.generation !== generation;
    if (changed) await record(errand, GameServers, server, 'Changed', deed);
    return changed;
  });
}

/** Deletes each pod, whoever is on it. Its set starts another with the same id and volumes. */
export function restartServers(command: CommandOf<'restartServers'>, errand: Errand): Promise<Outcomes> {
  return forEach(command, errand, async (server) => {
    const pod = await errand.kube.get(Pods, server.metadata);
    if (!pod || !speaksFor(server, pod)) throw new Refusal('Conflict', `${server.metadata.name} is not running`);
    if (pod.metadata.deletionTimestamp) return false;
    const deleted = await errand.kube.delete(Pods, pod.metadata, { uid: pod.metadata.uid });
    if (deleted) await record(errand, GameServers, server, 'Restarted', 'restarted it');
    return deleted;
  });
}

/** One server's failure does not stop the others. */
async function forEach(
  { namespace, servers }: { namespace: string; servers: readonly Target[] },
  errand: Errand,
  act: (server: Server) => Promise<boolean>,
): Promise<Outcomes> {
  const outcomes: Outcomes['outcomes'] = [];
  const queue = servers.entries();
  const work = async (): Promise<void> => {
    for (const [index, target] of queue) {
      const { name } = target;
      try {
        if (!errand.isLive()) throw expired();
        const server = meant(errand.territory.servers.get(keyOf({ namespace, name })), 'server', target);
        outcomes[index] = { name, changed: await act(server) };
      } catch (error) {
        // That is how the API server refuses a patch that names another uid.
        const isReplaced = hasCode(error, 422) && error.message.includes('metadata.uid');
        const refusal = isReplaced ? new Refusal('Conflict', `${name} has just been replaced`) : refusalOf(error, true);
        outcomes[index] = { name, changed: false, error: refusal.failure };
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return { outcomes };
}
