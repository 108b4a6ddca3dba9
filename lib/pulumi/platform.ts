import type { ComponentResourceOptions } from '@pulumi/pulumi';
import { ControllerImage } from '../constructs/controller-image';
import * as constructs from '../constructs/platform';
import type { CrdArgs, Inputs, WaitArgs } from './args';
import { pinBuiltImage } from './built-image';
import { Component } from './component';
import { refuseForeignInstall } from './foreign-install';
import type { ComponentDefinition } from './synthesis';

// `network` must be plain because the managers' pods carry a hash of it, and a hash of a secret would leak it.
const PLAIN = ['cluster', 'crds', 'besideOpenKruise', 'network', 'monitoring', 'networkPolicies'] as const;

const PLATFORM: ComponentDefinition = {
  type: 'GamePlatform',
  construct: constructs.GamePlatform,
  componentArgs: ['waitForReady', 'readyTimeout', 'retainCrds'],
  plain: PLAIN,
  placeholders: { image: ControllerImage.fromRegistry('unknown') },
  checkCluster: refuseForeignInstall,
  prepare: pinBuiltImage,
};

const CRDS: ComponentDefinition = {
  type: 'GamePlatformCrds',
  construct: constructs.GamePlatformCrds,
  componentArgs: ['retainCrds'],
  plain: ['besideOpenKruise'],
  takesOnlyPlain: true,
  checkCluster: refuseForeignInstall,
};

/** The construct's props as inputs, except `cluster`, `crds`, `besideOpenKruise`, `network`, `monitoring` and `networkPolicies`. */
export interface GamePlatformArgs
  extends Inputs<constructs.GamePlatformProps, (typeof PLAIN)[number]>, WaitArgs, CrdArgs {}

/** All that a cluster needs to run game servers. Name it in the `dependsOn` of each workload. */
export class GamePlatform extends Component {
  constructor(name: string, args: GamePlatformArgs = {}, options?: ComponentResourceOptions) {
    super(PLATFORM, name, args, options);
    this.finish();
  }
}

/** The CRDs alone. Give the `GamePlatform` beside it `crds: false`, and name this in its `dependsOn`. */
export class GamePlatformCrds extends Component {
  constructor(name: string, args: CrdArgs & constructs.GamePlatformCrdsProps = {}, options?: ComponentResourceOptions) {
    super(CRDS, name, args, options);
    this.finish();
  }
}
