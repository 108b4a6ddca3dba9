// Lets workload constructs take their API group from the `GamePlatform` of their app.
import { Chart, type GroupVersionKind } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { type InstallMode, installMode } from '../../api/platform/install-mode';
import { formatValue, PropError } from '../workload/prop-error';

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

interface AppPlatforms {
  readonly platforms: Map<Chart, InstallMode>;
  /** The first workload that was created before any platform. */
  earlyWorkload?: Construct;
}

const apps = new WeakMap<IConstruct, AppPlatforms>();

function platformsOf({ node: { root } }: Construct): AppPlatforms {
  const declared = apps.get(root) ?? { platforms: new Map() };
  apps.set(root, declared);
  return declared;
}

export function declareMode(platform: Construct, mode: InstallMode): void {
  const { platforms, earlyWorkload } = platformsOf(platform);
  if (earlyWorkload && mode.besideOpenKruise) {
    throw new Error(
      `${platform.node.path}: has besideOpenKruise, but ${earlyWorkload.node.path} was made before it and would be left to ` +
        'OpenKruise; make the platform first, or set besideOpenKruise on that construct',
    );
  }
  platforms.set(Chart.of(platform), mode);
}

export function gvkOf(
  construct: Construct,
  { apiVersion, kind }: GroupVersionKind,
  besideOpenKruise: boolean | undefined,
): GroupVersionKind {
  if (typeof (besideOpenKruise ?? false) !== 'boolean') {
    throw new PropError('besideOpenKruise', `must be true or false, got ${formatValue(besideOpenKruise)}`);
  }
  const mode = besideOpenKruise === undefined ? modeOfApp(construct) : installMode(besideOpenKruise);
  return { apiVersion: apiVersion.replace(/^[^/]+/, mode.workloadGroup), kind };
}

function modeOfApp(construct: Construct): InstallMode {
  const declared = platformsOf(construct);
  const own = declared.platforms.get(Chart.of(construct));
  const [mode, other] = own ? [own] : new Set(declared.platforms.values());
  if (other) throw new PropError('besideOpenKruise', "is required, since this app's platforms differ in it");
  if (!mode) declared.earlyWorkload ??= construct;
  return mode ?? installMode(false);
}
