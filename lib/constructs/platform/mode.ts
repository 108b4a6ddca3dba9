// Lets workload constructs take their API group from the `GamePlatform` of their app.
import type { GroupVersionKind } from 'cdk8s';
import type { Construct } from 'constructs';
import { installMode } from '../../api/platform/install-mode';
import { formatValue, PropError } from '../workload/prop-error';
import { type Inherited, inherit } from './app-platforms';

/** For a construct whose kind OpenKruise has too. */
export interface WorkloadGroupOptions {
  /**
   * The cluster's platform has `besideOpenKruise`, so the object is written in the group `apps.shardkit.dev`. Changing
   * this makes another object.
   *
   * @default - as on the app's `GamePlatform`, which must then come first; false if there is none, or if `target` is `OpenKruiseGame`
   */
  readonly besideOpenKruise?: boolean;
}

const BESIDE: Inherited<boolean> = { prop: 'besideOpenKruise', from: (props) => props.besideOpenKruise ?? false };

export function gvkOf(
  construct: Construct,
  { apiVersion, kind }: GroupVersionKind,
  besideOpenKruise: boolean | undefined,
): GroupVersionKind {
  if (typeof (besideOpenKruise ?? false) !== 'boolean') {
    throw new PropError('besideOpenKruise', `must be true or false, got ${formatValue(besideOpenKruise)}`);
  }
  const mode = installMode(besideOpenKruise ?? inherit(construct, BESIDE));
  return { apiVersion: apiVersion.replace(/^[^/]+/, mode.workloadGroup), kind };
}
