import { Construct } from 'constructs';
import { NO_PRUNING } from '../../api/game-server/keys';
import { KINDS } from '../../api/kinds';
import { type InstallMode, installMode, servedIn } from '../../api/platform/install-mode';
import { crdOf } from '../../api/schema/crd';
import { applyFirst, isOfOurKinds } from './apply-order';
import { checkCrdsProps } from './checks';
import { addObject, SYNC_WAVE, SyncWave } from './objects';
import type { GamePlatformProps } from './props';

/** Must match the props of the `GamePlatform` that uses the CRDs. */
export type GamePlatformCrdsProps = Pick<GamePlatformProps, 'besideOpenKruise'>;

/** The CRDs alone, for a chart of their own. Give the `GamePlatform` beside it `crds: false`. */
export class GamePlatformCrds extends Construct {
  constructor(scope: Construct, id: string, props: GamePlatformCrdsProps = {}) {
    super(scope, id);
    checkCrdsProps(this, props);
    addCrds(this, installMode(props.besideOpenKruise));
    applyFirst(this, (object) => isOfOurKinds(object) || object.kind === 'ValidatingWebhookConfiguration');
  }
}

export function addCrds(scope: Construct, mode: InstallMode): void {
  for (const crd of KINDS.map((kind) => crdOf(servedIn(mode, kind)))) {
    addObject(scope, {
      ...crd,
      metadata: { ...crd.metadata, annotations: { ...NO_PRUNING, [SYNC_WAVE]: SyncWave.foundation } },
    });
  }
}
