import { isUnfinished, serverName, splitServerName } from '../../api/backup';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set';
import { type Condition, findCondition } from '../../api/kubernetes/conditions';
import type { KubeObject, Resource, Stored } from '../../api/kubernetes/object';
import { systemClock } from '../../runtime/clock';
import { hasCode } from '../../runtime/kube/error';
import { formatDuration } from '../../support/duration';
import type { Cluster } from '../common/cluster';
import { plain } from '../common/print';
import type { Terminal } from '../common/terminal';

interface PhasedObject extends KubeObject {
  status?: { phase: string; conditions?: Condition[] | undefined } | undefined;
}

export const POLL_MS = 500;

export interface BackedUpServer {
  readonly set: Stored<GameServerSet>;
  readonly server: string;
}

/** Resolves a name to a server in a set with backups, or says why it cannot. A set with one server stands for it. */
export async function findServer(name: string, { kube, namespace }: Cluster): Promise<BackedUpServer | string> {
  const isServer = serverName.safeParse(name).success;
  const parent = isServer ? await kube.get(GameServerSets, { namespace, name: splitServerName(name).set }) : undefined;
  const set = parent ?? (await kube.get(GameServerSets, { namespace, name }));
  if (!set) return `no set in namespace ${namespace} has a server ${name}; see shardkit status, or pass -n`;
  if (!set.spec.shardkit?.backup) {
    return `set ${set.metadata.name} has no backups; give it the backup prop, or spec.shardkit.backup`;
  }
  if (parent) return { set, server: name };
  return set.spec.replicas === 1
    ? { set, server: `${name}-0` }
    : `${name} is a set; name one of its servers, such as ${name}-0`;
}

export async function requireServer(name: string, cluster: Cluster): Promise<BackedUpServer> {
  const found = await findServer(name, cluster);
  if (typeof found === 'string') throw new Error(found);
  return found;
}

export function messageOn({ status }: PhasedObject): string {
  return findCondition(status?.conditions, 'Ready')?.message ?? 'waiting for the game manager';
}

/** Prints each step of a backup, a restore or a check, and returns the object once it has ended. */
export function followToEnd<T extends PhasedObject>(
  resource: Resource<T>,
  created: Stored<T>,
  timeoutMs: number,
  cluster: Cluster,
  { err }: Terminal,
): Promise<Stored<T>> {
  err.line(`Made ${resource.kind} ${created.metadata.name}; it goes on if you stop waiting`);
  return waitForEnd(resource, created, timeoutMs, cluster, (step) => err.line(`  ${plain(step)}`));
}

export async function waitForEnd<T extends PhasedObject>(
  resource: Resource<T>,
  created: Stored<T>,
  timeoutMs: number,
  { kube }: Cluster,
  onStep?: (step: string) => void,
): Promise<Stored<T>> {
  const title = `${resource.kind} ${created.metadata.name}`;
  const deadlineMs = systemClock.now() + timeoutMs;
  let [latest, lastMessage] = [created, ''];
  while (isUnfinished(latest as PhasedObject)) {
    const message = messageOn(latest as PhasedObject);
    if (systemClock.now() >= deadlineMs) {
      throw new Error(`${title} has not ended after ${formatDuration(timeoutMs)}, and goes on: ${message}`);
    }
    if (message !== lastMessage && latest !== created) {
      lastMessage = message;
      onStep?.(message);
    }
    await systemClock.sleep(POLL_MS);
    const found = await kube.get(resource, created.metadata).catch((error: unknown) => {
      if (hasCode(error, 401, 403)) throw error;
      return latest;
    });
    if (!found) throw new Error(`${title} was deleted before it ended`);
    latest = found;
  }
  return latest;
}
