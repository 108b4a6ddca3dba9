import type { Clock } from '../../runtime/clock';
import type { Logger } from '../../runtime/log';
import {
  type AgentMessage,
  LARGEST_AGENT_MESSAGE_BYTES,
  MOST_PER_MESSAGE,
  serverView,
  setView,
  templateView,
} from '../protocol';
import type { ViewKind } from './territory';

export interface ViewSource {
  keys(kind: ViewKind): string[];
  view(kind: ViewKind, key: string): object | undefined;
}

/** Sets go first, so that a hub knows a server's set. */
const SCHEMAS = { sets: setView, templates: templateView, servers: serverView };
const KINDS = Object.keys(SCHEMAS) as ViewKind[];

/** The first change after a lull leaves at once; those that follow gather for this long. */
const GATHER_MS = 40;
/** In characters, each of which may take three bytes; and one more view must fit. */
const FULL_BATCH = LARGEST_AGENT_MESSAGE_BYTES / 8;

/**
 * Keeps one hub's view current. It queues keys and not changes, so behind a slow link it holds one entry for each
 * object at most, and sends only the latest state.
 */
export class Reporter {
  private readonly due = { sets: new Set<string>(), templates: new Set<string>(), servers: new Set<string>() };
  /** Most writes to a pod change nothing that a view shows. */
  private readonly sent = new Map<string, string>();
  private wake = (): void => {};

  constructor(
    private readonly source: ViewSource,
    private readonly send: (message: AgentMessage) => Promise<void>,
    private readonly context: { readonly clock: Clock; readonly log: Logger },
  ) {}

  touch(kind: ViewKind, key: string): void {
    this.due[kind].add(key);
    this.wake();
  }

  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.wake());
    for (const kind of KINDS) for (const key of this.source.keys(kind)) this.due[kind].add(key);
    await this.flush(signal);
    await this.send({ type: 'synced' });
    while (!signal.aborted) {
      if (KINDS.every((kind) => this.due[kind].size === 0)) await new Promise<void>((wake) => (this.wake = wake));
      if (await this.flush(signal)) await this.context.clock.sleep(GATHER_MS, signal);
    }
  }

  /** Sends what is due now, and leaves later changes for the next time so that it ends. False if nothing had changed. */
  private async flush(signal: AbortSignal): Promise<boolean> {
    let changed = false;
    for (const kind of KINDS) {
      const keys = [...this.due[kind]].reverse();
      while (keys.length > 0 && !signal.aborted) {
        const batch = this.batchOf(kind, keys);
        if (batch.put.length + batch.gone.length === 0) continue;
        changed = true;
        await this.send({ type: 'changes', [kind]: batch });
      }
    }
    return changed;
  }

  /** Takes keys off the end of the list. */
  private batchOf(kind: ViewKind, keys: string[]): { put: object[]; gone: string[] } {
    const [put, gone]: [object[], string[]] = [[], []];
    for (let size = 0; keys.length > 0 && size < FULL_BATCH && put.length + gone.length < MOST_PER_MESSAGE;) {
      const key = keys.pop()!;
      const id = `${kind} ${key}`;
      this.due[kind].delete(key);
      const view = this.viewOf(kind, key);
      const text = view && JSON.stringify(view);
      if (text === this.sent.get(id)) continue;
      if (view && text) {
        this.sent.set(id, text);
        put.push(view);
        size += text.length;
      } else {
        this.sent.delete(id);
        gone.push(key);
      }
    }
    return { put, gone };
  }

  /** One odd object must not cost the hub its view of all the others. */
  private viewOf(kind: ViewKind, key: string): object | undefined {
    try {
      const view = this.source.view(kind, key);
      return view && SCHEMAS[kind].parse(view);
    } catch (error) {
      this.context.log.warn('Cannot show an object to the hub', { kind, key, error });
      return undefined;
    }
  }
}
