import { GameServers } from '../../api/game-server';
import { GameServerSets } from '../../api/game-server-set';
import { Namespaces, Pods } from '../../api/kubernetes/resources';
import { StatefulSets } from '../../api/stateful-set';
import type { Kube } from '../../runtime/kube/client';
import { hasCode, ifAllowed } from '../../runtime/kube/error';
import { pathOf } from '../../runtime/kube/paths';

const NEEDED = [GameServerSets, GameServers, StatefulSets, Pods];

/**
 * The namespaces in which the user may list game servers, or undefined for all. Only `own` is tried if `only` is set,
 * or if the user may not list namespaces.
 */
export async function readableNamespaces(kube: Kube, own: string, only: boolean): Promise<string[] | undefined> {
  if (!only && (await mayRead(kube, undefined))) return undefined;
  const listed = only ? undefined : await ifAllowed(kube.list(Namespaces));
  const names = listed?.map(({ metadata }) => metadata.name) ?? [own];
  const allowed = await Promise.all(names.map((name) => mayRead(kube, name)));
  if (allowed.includes(true)) return names.filter((_, index) => allowed[index]);
  const kinds = NEEDED.map(({ plural }) => plural).join(', ');
  throw new Error(
    `you may not list all of ${kinds} in ${listed ? 'any namespace' : `namespace ${own}`}; name another with -n, or ask for the view role`,
  );
}

async function mayRead(kube: Kube, namespace: string | undefined): Promise<boolean> {
  try {
    for (const kind of NEEDED)
      await kube.request({ method: 'GET', path: pathOf(kube.served(kind), { namespace }, { limit: 1 }) });
    return true;
  } catch (cause) {
    if (hasCode(cause, 403)) return false;
    if (!hasCode(cause, 404)) throw cause;
    throw new Error('this cluster has no game platform; install one with shardkit deploy', { cause });
  }
}
