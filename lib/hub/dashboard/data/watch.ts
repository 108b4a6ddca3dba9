import type { ApiError, WatchEvents } from '../../server/contract';
import { type FleetSnapshot, FleetStore } from '../model/fleet';
import { errorOf } from './api';
import { Observable, useValue } from './observable';
import { readEvents } from './stream';

/** The first change is rendered at once. Further changes within this interval are rendered together. */
const REDRAW_INTERVAL_MS = 100;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 8000;

/** Undefined until the first snapshot is complete. */
export const fleet = new Observable<FleetSnapshot | undefined>(undefined);
/** Set while the hub is unreachable. `fleet` then keeps its last value. */
export const outage = new Observable<{ since: string; error: ApiError } | undefined>(undefined);

let store = new FleetStore();
let version: string | undefined;

/** For components that are rendered only after the first snapshot. */
export function useFleet(): FleetSnapshot {
  return useValue(fleet) ?? new FleetStore().snapshot();
}

export function resetFleet(): void {
  [store, version] = [new FleetStore(), undefined];
  fleet.set(undefined);
  outage.set(undefined);
}

/** Keeps `fleet` current until the signal aborts. A later call resumes where this one stopped. */
export async function watchFleet(signal: AbortSignal): Promise<void> {
  let retryMs = FIRST_RETRY_MS;
  let synced = false;
  let throttled = false;
  let pending = false;

  function publish(): void {
    pending = throttled;
    if (throttled || !synced || signal.aborted) return;
    fleet.set(store.snapshot());
    throttled = true;
    setTimeout(() => {
      throttled = false;
      if (pending) publish();
    }, REDRAW_INTERVAL_MS);
  }

  while (!signal.aborted) {
    try {
      await readEvents<WatchEvents, 'GET /watch'>('GET /watch', { query: { since: version }, signal }, (event) => {
        if (event.name === 'reset') [store, version, synced] = [new FleetStore(), undefined, false];
        if (event.name === 'changes') store.apply(event.data);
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
    // Add jitter, so that all browsers do not reconnect to a restarted hub at once.
    await new Promise((resolve) => setTimeout(resolve, retryMs * (0.5 + Math.random() / 2)));
    retryMs = Math.min(retryMs * 2, MAX_RETRY_MS);
  }
}
