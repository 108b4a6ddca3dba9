export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Milliseconds on a clock that is never adjusted; for durations. */
  monotonic(): number;
  /** Calls back once, unless the returned function is called first. */
  after(delayMs: number, callback: () => void): () => void;
  /** Resolves after the delay, or as soon as the signal aborts. */
  sleep(delayMs: number, signal?: AbortSignal): Promise<void>;
}

/** Node fires a timer with a longer delay immediately. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function after(delayMs: number, callback: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (leftMs: number): void => {
    const next = leftMs > LONGEST_TIMER_MS ? (): void => wait(leftMs - LONGEST_TIMER_MS) : callback;
    timer = setTimeout(next, Math.min(Math.max(leftMs, 0), LONGEST_TIMER_MS));
  };
  wait(delayMs);
  return () => clearTimeout(timer);
}

function sleep(delayMs: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const cancel = after(delayMs, wake);
    signal?.addEventListener('abort', wake);
  });
}

export const systemClock: Clock = { now: () => Date.now(), monotonic: () => performance.now(), after, sleep };

/** The wait after this many failures in a row: exponential, capped, and with jitter. */
export function backoffMs(failures: number, firstMs: number, longestMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), longestMs) * (1 - Math.random() / 10);
}
