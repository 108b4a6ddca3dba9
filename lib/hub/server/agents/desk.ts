import { randomUUID } from 'node:crypto';
import { nearMiss } from '../../../support/near-miss';
import type { Logger } from '../../../runtime/log';
import type { Metrics } from '../../../runtime/metrics';
import {
  type Command,
  COMMAND_ROLES,
  type CommandResult,
  LONGEST_ACTOR,
  type Query,
  QUERY_ROLES,
  type QueryResult,
  type Role,
  type Target,
} from '../../protocol';
import type { Caller } from '../access/access';
import type { Address } from '../contract';
import type { Items, Kind } from '../fleet/rows';
import { Rejection } from '../http/rejection';
import type { ClusterLink } from './cluster-link';
import type { QueryOptions } from './conversation';

/** With no place, the role is needed somewhere. */
export function demand({ id, permissions }: Caller, role: Role, place?: Omit<Address, 'name'>): void {
  if (place ? permissions.allows(role, place.cluster, place.namespace) : permissions.holds(role)) return;
  const where = place ? ` in namespace ${place.namespace} of cluster ${place.cluster}` : '';
  throw new Rejection('Forbidden', `${id} needs the role ${role}${where}; ask for it in the hub's roles`);
}

/** The only way from a request to an agent: it checks the role, and logs each change with who asked for it. */
export class Desk {
  private readonly count: (cluster: string, type: string, outcome: string) => void;

  constructor(
    private readonly links: ReadonlyMap<string, ClusterLink>,
    private readonly log: Logger,
    metrics: Metrics,
  ) {
    const commands = metrics.counter({
      name: 'shardkit_hub_commands_total',
      help: 'Commands, by outcome: Done, or the code of the error.',
      labels: ['cluster', 'type', 'outcome'],
    });
    this.count = (cluster, type, outcome) => commands.inc({ cluster, type, outcome });
  }

  /** A cluster that the caller has no role in is as good as absent. */
  linkOf(caller: Caller, cluster: string): ClusterLink {
    const visible = (name: string): boolean => caller.permissions.seesCluster(name);
    const link = this.links.get(cluster);
    if (link && visible(cluster)) return link;
    const close = nearMiss(cluster, [...this.links.keys()].filter(visible));
    const remedy = close ? `did you mean ${close}?` : 'GET /api/v1/clusters lists them';
    throw new Rejection('NotFound', `there is no cluster ${cluster}; ${remedy}`);
  }

  find<K extends Kind>(caller: Caller, kind: K, address: Address): Items[K] {
    const { cluster, namespace, name } = address;
    demand(caller, 'viewer', address);
    const link = this.linkOf(caller, cluster);
    const item = link.view.inventory.get(kind, namespace, name);
    if (item) return item;
    // Only a live cluster can say that something is not there.
    link.requireLive();
    const what = `${kind.slice(0, -1)} ${name} in namespace ${namespace} of cluster ${cluster}`;
    throw new Rejection('NotFound', `there is no ${what}; GET /api/v1/${kind} lists them`);
  }

  target(caller: Caller, kind: Kind, address: Address, seenUid: string | undefined): Target {
    const { name, uid } = this.find(caller, kind, address);
    if (seenUid === undefined || seenUid === uid) return { name, uid };
    throw new Rejection('Conflict', `${name} has been made again since you read it; read it again`);
  }

  async command<C extends Command>(caller: Caller, cluster: string, command: C): Promise<CommandResult<C['type']>> {
    demand(caller, COMMAND_ROLES[command.type], { cluster, namespace: command.namespace });
    const link = this.linkOf(caller, cluster);
    const log = this.log.child({ change: randomUUID(), actor: caller.id, cluster, type: command.type });
    // Before it is sent, so that no change goes unrecorded if the hub dies.
    log.info('Change requested', { command: loggable(command) });
    try {
      const result = await link.requireLive().command(command, caller.id.slice(0, LONGEST_ACTOR));
      log.info('Change ended', { outcome: 'Done', result });
      this.count(cluster, command.type, 'Done');
      return result;
    } catch (error) {
      const outcome = error instanceof Rejection ? error.code : 'Internal';
      log.info('Change ended', { outcome, error });
      this.count(cluster, command.type, outcome);
      throw error;
    }
  }

  query<Q extends Query>(
    caller: Caller,
    cluster: string,
    query: Q,
    options: QueryOptions,
  ): Promise<QueryResult<Q['type']>> {
    demand(caller, QUERY_ROLES[query.type], { cluster, namespace: query.namespace });
    return this.linkOf(caller, cluster).requireLive().query(query, options);
  }
}

/** A setting or an annotation may be a game's password, so only their names are logged. */
function loggable(command: Command): object {
  if (command.type === 'createDedicated') return { ...command, settings: Object.keys(command.settings ?? {}) };
  if (command.type !== 'allocate') return command;
  return { ...command, request: { ...command.request, annotations: Object.keys(command.request.annotations ?? {}) } };
}
