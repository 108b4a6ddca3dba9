import type { SetBackupState } from '../../api/backup';
import type { NetworkProviderName } from '../../network/config';
import type { Cache } from '../../runtime/cache/watcher';
import type { Clock } from '../../runtime/clock';
import type { Recorder } from '../../runtime/events';
import type { Kube } from '../../runtime/kube/client';
import type { SetCaches } from './set-caches';
import type { SpecValidation } from './validation';

/** What the controller remembers about one generation of a set. */
export interface SetReconcileState {
  readonly uid: string;
  readonly generation: number | undefined;
  readonly validation: SpecValidation;
  /** Since when a progress-only status change has been waiting to be written. */
  behindSinceMs?: number | undefined;
}

export interface GameServerSetContext {
  readonly caches: SetCaches;
  readonly evictionWebhook: Cache<boolean>;
  readonly kube: Kube;
  readonly clock: Clock;
  readonly events: Recorder;
  readonly worlds: SetBackupState;
  /** By the set's key. */
  readonly states: Map<string, SetReconcileState>;
  /** The network providers that the platform enables. */
  readonly providers: readonly NetworkProviderName[];
}
