import type { Worlds } from '../../api/backup';
import type { NetworkProviderName } from '../../network/config';
import type { Clock } from '../../runtime/clock';
import type { Recorder } from '../../runtime/events';
import type { Kube } from '../../runtime/kube/client';
import type { Findings } from './checks';
import type { SetCaches } from './set-caches';

/** What the controller remembers about one generation of a set. */
export interface Notes {
  readonly uid: string;
  readonly generation: number | undefined;
  readonly findings: Findings;
  /** Since when a progress-only status change has been waiting to be written. */
  behindSinceMs?: number | undefined;
}

export interface Context {
  readonly caches: SetCaches;
  readonly kube: Kube;
  readonly clock: Clock;
  readonly events: Recorder;
  readonly worlds: Worlds;
  /** By the set's key. */
  readonly notes: Map<string, Notes>;
  /** The network providers that the platform enables. */
  readonly providers: readonly NetworkProviderName[];
}
