import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { applyDataCall, CallError } from '../api/agones-sdk/data-calls';
import {
  type DataCall,
  isDataCall,
  MAX_BATCH_BYTES,
  type SentCall,
  type ServerView,
  type StateCall,
} from '../api/agones-sdk/protocol';
import { backoffMs, type Clock } from '../runtime/clock';
import type { Logger } from '../runtime/log';
import { TokenBucket } from '../runtime/token-bucket';
import { canonicalJson } from '../support/equality';
import type { ManagerClient } from './manager-client';

interface PendingCall {
  readonly call: SentCall;
  readonly bytes: number;
  /** Takes the reason, if the manager refused the call. Absent once the game has had its answer. */
  settle?: ((refusal: string | undefined) => void) | undefined;
}

/** Each batch is a write to the API server. Calls that come faster share one. */
const BATCH_RATE = { perSecond: 5, burst: 20 };
/** A call returns once it is stored, or else after this long. It is kept either way. */
const CONFIRMATION_TIMEOUT_MS = 500;
const MAX_CALL_BYTES = 256 * 1024;
const MAX_PENDING_BYTES = 4 * 2 ** 20;

/**
 * The game's server: what the manager last reported, with the game's unconfirmed calls on top. It outlasts any number
 * of connections, so the game never notices that a manager is away.
 */
export class ServerState {
  /** What the game sees. */
  view: ServerView;
  private readonly session = randomUUID();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly batches: TokenBucket;
  private pending: PendingCall[] = [];
  private pendingBytes = 0;
  private sequence = 0;
  private sender: 'idle' | 'sending' | 'delayed' = 'idle';

  constructor(
    private stored: ServerView,
    private readonly context: { client: Pick<ManagerClient, 'apply'>; clock: Clock; log: Logger },
  ) {
    this.view = stored;
    this.batches = new TokenBucket(BATCH_RATE, context.clock);
  }

  /** Takes a view from the manager. One replica's may be older than another's. */
  receive(view: ServerView): void {
    if (BigInt(view.resourceVersion) >= BigInt(this.stored.resourceVersion)) this.stored = view;
    const { session, sequence = 0 } = this.stored;
    const unapplied = this.pending.filter(({ call }) => session !== this.session || call.sequence > sequence);
    this.show(unapplied.reduce((view, { call }) => withCallIfPossible(view, call), this.stored));
  }

  /** The current view, and then each change. A slow reader skips to the latest. */
  async *watch(signal: AbortSignal): AsyncGenerator<ServerView> {
    for (let last: string | undefined; !signal.aborted;) {
      const content = contentOf(this.view);
      if (content === last) await once(this.events, 'change', { signal }).catch(() => {});
      else yield this.view;
      last = content;
    }
  }

  /** Returns the view as the call left it. Throws a `CallError` for a call that does not fit. */
  async call(call: DataCall | StateCall): Promise<ServerView> {
    const { clock, log } = this.context;
    log.debug('Call', { call: call.call });
    const after = isDataCall(call) ? { ...this.view, ...applyDataCall(this.view, call) } : this.view;
    if (isDataCall(call) && contentOf(after) === contentOf(this.view)) return after;
    const sent = { ...call, sequence: ++this.sequence, time: new Date(clock.now()).toISOString() };
    const entry: PendingCall = { call: sent, bytes: Buffer.byteLength(JSON.stringify(sent)) };
    if (entry.bytes > MAX_CALL_BYTES) throw new CallError(`a call may take ${MAX_CALL_BYTES / 1024} KiB`, true);
    // The last room is for the calls that change the state.
    if (this.pendingBytes + entry.bytes > MAX_PENDING_BYTES * (isDataCall(call) ? 1 : 1.25))
      throw new CallError('too many calls wait for the game manager; try again later');
    this.pending.push(entry);
    this.pendingBytes += entry.bytes;
    this.show(after);
    if (this.sender === 'idle') void this.sendPending();
    if (this.sender === 'delayed') return after;

    const refusal = await new Promise<string | undefined>((resolve) => {
      const cancel = clock.after(CONFIRMATION_TIMEOUT_MS, () => entry.settle?.(undefined));
      entry.settle = (refusal) => {
        entry.settle = undefined;
        cancel();
        resolve(refusal);
      };
    });
    if (refusal) throw new CallError(refusal);
    return after;
  }

  /** Resolves once every call has reached the manager. */
  async flushed(): Promise<void> {
    if (this.sender !== 'idle') await once(this.events, 'flushed');
  }

  private show(view: ServerView): void {
    this.view = view;
    this.events.emit('change');
  }

  private async sendPending(): Promise<void> {
    const { clock, log } = this.context;
    for (let failures = 0; this.pending.length > 0;) {
      const delayMs = failures > 0 ? backoffMs(failures, 100, 3000) : this.batches.reserve();
      this.sender = delayMs > 0 ? 'delayed' : 'sending';
      if (delayMs > 0) await clock.sleep(delayMs);
      try {
        await this.sendBatch();
        failures = 0;
      } catch (error) {
        if (++failures === 1) log.warn("Keeping the game's calls until a game manager takes them", { error });
      }
    }
    this.sender = 'idle';
    this.events.emit('flushed');
  }

  private async sendBatch(): Promise<void> {
    const { client, log } = this.context;
    let bytes = 0;
    const batch = this.pending.filter((entry, index) => {
      bytes += entry.bytes + 1;
      return index === 0 || bytes <= MAX_BATCH_BYTES;
    });
    const { view, refused } = await client.apply({ session: this.session, calls: batch.map(({ call }) => call) });
    this.pending = this.pending.slice(batch.length);
    for (const { call, bytes, settle } of batch) {
      this.pendingBytes -= bytes;
      const reason = refused.find(({ sequence }) => sequence === call.sequence)?.message;
      if (settle) settle(reason);
      else if (reason) log.error('A call that the game took for done was refused', { call: call.call, reason });
    }
    this.receive(view);
  }
}

/** A call that no longer fits is left to the manager, which refuses it. */
function withCallIfPossible(view: ServerView, call: SentCall): ServerView {
  try {
    return isDataCall(call) ? { ...view, ...applyDataCall(view, call) } : view;
  } catch {
    return view;
  }
}

/** What a watch reports a change of. */
function contentOf({ resourceVersion, generation, session, sequence, gameStart, ...rest }: ServerView): string {
  return canonicalJson(rest);
}

/** Passes each view from the manager to `receive`, and connects again whenever the connection is lost. */
export async function followServer(
  client: ManagerClient,
  receive: (view: ServerView) => void,
  { clock, log }: { clock: Clock; log: Logger },
): Promise<never> {
  for (let failures = 1; ; failures++) {
    try {
      for await (const view of client.watch()) {
        if (failures > 1) log.info('Connected to a game manager');
        failures = 1;
        receive(view);
      }
    } catch (error) {
      if (failures === 1) log.warn('Cannot watch the server; trying again', { error });
    }
    await clock.sleep(backoffMs(failures, 100, 3000));
  }
}
