import type { CommandType } from '../../protocol';
import { COMMAND_ROLES, ROLES } from '../../protocol/roles';
import type { Address } from '../../server/contract';
import { visit } from './session';
import { fleet, outage } from './watch';

type Where = Pick<Address, 'cluster' | 'namespace'>;

const covers = (names: readonly string[], name: string): boolean => names.includes(name) || names.includes('*');

/** Only decides what to offer. The hub checks again. */
export function may(command: CommandType, { cluster, namespace }: Where): boolean {
  const needed = ROLES.indexOf(COMMAND_ROLES[command]);
  return (visit.value.session?.caller?.roles ?? []).some(
    ({ role, clusters, namespaces }) =>
      ROLES.indexOf(role) >= needed && covers(clusters, cluster) && covers(namespaces, namespace),
  );
}

/** Whether what the page shows of this cluster is the present. */
export const isCurrent = ({ cluster }: Pick<Where, 'cluster'>): boolean =>
  !outage.value && fleet.value?.clusters.get(cluster)?.state === 'live';

/** Why no command would get through just now. */
export function obstacleAt(where: Where): string | undefined {
  if (outage.value) return 'The hub cannot be reached';
  if (!isCurrent(where)) return `The cluster ${where.cluster} cannot be reached`;
  return fleet.value?.clusters.get(where.cluster)?.readOnly ? `The cluster ${where.cluster} is read-only` : undefined;
}
