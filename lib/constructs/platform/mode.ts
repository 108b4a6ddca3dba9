// Lets the constructs of workload kinds follow the `GamePlatform` of their app.
import { Chart, type GroupVersionKind } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { type InstallMode, installMode } from '../../api/platform/install-mode';
import { PropError, formatValue } from '../workload/prop-error';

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

interface Declared {
  readonly platforms: Map<Chart, InstallMode>;
  /** A construct that found no platform to follow. */
  early?: Construct;
}

const apps = new WeakMap<IConstruct, Declared>();

function declaredIn({ node: { root } }: Construct): Declared {
  if (!apps.has(root)) apps.set(root, { platforms: new Map() });
  return apps.get(root)!;
}

export function declareMode(platform: Construct, mode: InstallMode): void {
  const { platforms, early } = declaredIn(platform);
  if (early && mode.besideOpenKruise) {
    throw new Error(
      `${platform.node.path}: has besideOpenKruise, but ${early.node.path} was made before it and would be left to ` +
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
  const declared = declaredIn(construct);
  const own = declared.platforms.get(Chart.of(construct));
  const [mode, other] = own ? [own] : new Set(declared.platforms.values());
  if (other) throw new PropError('besideOpenKruise', "is required, since this app's platforms differ in it");
  if (!mode) declared.early ??= construct;
  return mode ?? installMode(false);
}
