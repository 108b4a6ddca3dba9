import type * as core from 'kubernetes-types/core/v1';
import { compact, isPlainObject } from '../workload/merge';
import { PropError, rejectUnknownProps } from '../workload/prop-error';
import { quantityOf } from '../workload/units';
import type { Resources } from './container-options';

export function resourcesOf(resources: Resources | undefined, prop: string): core.ResourceRequirements | undefined {
  if (resources === undefined) return undefined;
  rejectUnknownProps(resources, ['cpu', 'memory', 'ephemeralStorage'], prop);
  for (const [name, allowance] of Object.entries(resources)) {
    if (allowance !== undefined && !isPlainObject(allowance)) {
      throw new PropError(`${prop}.${name}`, 'must be { request, limit }, or one of the two');
    }
    rejectUnknownProps(allowance, ['request', 'limit'], `${prop}.${name}`);
  }
  const amounts = (side: 'request' | 'limit'): Record<string, string> | undefined =>
    compact({
      cpu: quantityOf(resources.cpu?.[side]),
      memory: quantityOf(resources.memory?.[side]),
      'ephemeral-storage': quantityOf(resources.ephemeralStorage?.[side]),
    }) as Record<string, string> | undefined;
  return compact({ requests: amounts('request'), limits: amounts('limit') });
}
