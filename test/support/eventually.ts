import { setTimeout as sleep } from 'node:timers/promises';
import { NeedsHarness } from './cluster-facts';

/**
 * Calls `check` until it neither throws nor returns false, and returns its result.
 * When time runs out, it throws the last failure.
 */
export async function eventually<T>(check: () => T | Promise<T>, { timeoutMs = 60_000 } = {}): Promise<T> {
  const timedOut = new Error(`Still false after ${timeoutMs} ms: ${check}`);
  const deadline = Date.now() + timeoutMs;
  for (let pauseMs = 50; ; pauseMs = Math.min(pauseMs * 1.5, 500)) {
    let failure: unknown = timedOut;
    try {
      const result = await check();
      if (result !== false) return result;
    } catch (error) {
      if (error instanceof NeedsHarness) throw error;
      failure = error;
    }
    if (Date.now() >= deadline) throw failure;
    await sleep(pauseMs);
  }
}

/** For a file in /etc/shardkit. A kubelet that misses a change writes it at its next sync, up to 90 seconds later. */
export const KUBELET_SYNC = { timeoutMs: 120_000 };

/** Shows that something does not happen: `check` must hold for the whole of `forMs`. Wait for its trigger first. */
export async function consistently(check: () => unknown, { forMs = 2_000 } = {}) {
  const deadline = Date.now() + forMs;
  do {
    if ((await check()) === false) throw new Error(`Turned false: ${check}`);
    await sleep(200);
  } while (Date.now() < deadline);
}
