import type { ApiError, WatchEvents } from '../../server/contract';
import { type Fleet, FleetDraft } from '../model/fleet';
import { errorOf } from './api';
import { Observable, useValue } from './observable';
import { follow } from './stream';

/** A change is drawn at once, and those that follow it closely are drawn together. */
const REDRAW_GAP_MS = 100;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 8000;

/** Undefined until the first snapshot is whole. */
export const fleet = new Observable<Fleet | undefined>(undefined);
/** Set while the hub cannot be reached. The fleet is then as it was. */
export const outage = new Observable<{ since: string; error: ApiError } | undefined>(undefined);

let draft = new FleetDraft();
let version: string | undefined;

/** For what is drawn only once there is a fleet. */
export function useFleet(): Fleet {
  return useValue(fleet) ?? new FleetDraft().snapshot();
}

export function forgetFleet(): void {
  [draft, version] = [new FleetDraft(), undefined];
  fleet.set(undefined);
  outage.set(undefined);
}

/** Keeps `fleet` current until the signal aborts. A later call resumes where this one stopped. */
export async function watchFleet(signal: AbortSignal): Promise<void> {
  let retryMs = FIRST_RETRY_MS;
  let synced = false;
  let resting = false;
  let owed = false;

  function publish(): void {
    owed = resting;
    if (resting || !synced || signal.aborted) return;
    fleet.set(draft.snapshot());
    resting = true;
    setTimeout(() => {
      resting = false;
      if (owed) publish();
    }, REDRAW_GAP_MS);
  }

  while (!signal.aborted) {
    try {
      await follow<WatchEvents, 'GET /watch'>('GET /watch', { query: { since: version }, signal }, (event) => {
        if (event.name === 'reset') [draft, version, synced] = [new FleetDraft(), undefined, false];
        if (event.name === 'changes') draft.apply(event.data);
        if (event.name === 'synced') {
          [synced, retryMs] = [true, FIRST_RETRY_MS];
          outage.set(undefined);
        }
        version = event.id ?? version;
        if (event.name !== 'heartbeat') publish();
      });
    } catch (thrown) {
      if (!signal.aborted)
        outage.set({ since: outage.value?.since ?? new Date().toISOString(), error: errorOf(thrown) });
    }
    // At random, so that a hub that restarts is not met by every browser at once.
    await new Promise((resolve) => setTimeout(resolve, retryMs * (0.5 + Math.random() / 2)));
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }
}
