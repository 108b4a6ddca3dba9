import type { Worlds } from '../../api/backup';
import type { NetworkProviderName } from '../../network/config';
import type { Clock } from '../../runtime/clock';
import type { Recorder } from '../../runtime/events';
import type { Kube } from '../../runtime/kube/client';
import type { Findings } from './checks';
import type { SetCaches } from './set-caches';

export interface Notes {
  readonly uid: string;
  readonly generation: number | undefined;
  readonly findings: Findings;
  /** Since when the status has had progress to tell. */
  behindSinceMs?: number | undefined;
}

export interface Context {
  readonly caches: SetCaches;
  readonly kube: Kube;
  readonly clock: Clock;
  readonly events: Recorder;
  readonly worlds: Worlds;
  /** What is remembered of each set's current generation. */
  readonly notes: Map<string, Notes>;
  /** The network providers that the platform enables. */
  readonly providers: readonly NetworkProviderName[];
}
