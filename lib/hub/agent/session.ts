import { setMaxListeners } from 'node:events';
import { formatFieldError } from '../../support/field-error';
import { schemaErrors } from '../../api/schema/validate';
import type { Clock } from '../../runtime/clock';
import { type Logger, messageOf } from '../../runtime/log';
import {
  type Command,
  COMMAND_LIFE_MS,
  HEARTBEAT_MS,
  hubMessage,
  type LinkToHub,
  type Query,
  Refusal,
  SILENCE_MS,
} from '../protocol';
import { asMessage } from './clip';

/** Who gave a command, and whether it may still start a write. */
export interface Mandate {
  readonly actor: string;
  isLive(): boolean;
}

export interface Listening {
  readonly signal: AbortSignal;
  lines(lines: string[]): Promise<void>;
}

export interface Handlers {
  command(command: Command, mandate: Mandate): Promise<unknown>;
  query(query: Query, listening: Listening): Promise<unknown>;
  trouble(): string | undefined;
}

const MOST_COMMANDS = 256;
const MOST_QUERIES = 128;

/** What an agent hears on one link: it checks each message, and sees to it that no command runs twice or late. */
export class Session {
  private readonly closing = new AbortController();
  /** Aborts when the link has closed, with the reason. */
  readonly closed: AbortSignal = this.closing.signal;
  private readonly queries = new Map<number, AbortController>();
  private commands = 0;
  private lastId = -1;
  private heardAtMs: number;

  constructor(
    private readonly link: LinkToHub,
    private readonly handlers: Handlers,
    private readonly context: { readonly clock: Clock; readonly log: Logger },
  ) {
    setMaxListeners(0, this.closed);
    this.heardAtMs = context.clock.monotonic();
    link.listen({ message: (message) => this.receive(message), closed: (reason) => this.close(reason) });
  }

  /** Runs until the link closes. */
  async keepAlive(): Promise<void> {
    const { clock } = this.context;
    while (!this.closed.aborted) {
      const trouble = asMessage(this.handlers.trouble());
      void this.link.send({ type: 'heartbeat', clockMs: clock.monotonic(), trouble });
      await clock.sleep(HEARTBEAT_MS, this.closed);
      if (clock.monotonic() - this.heardAtMs > SILENCE_MS) this.close('the hub has gone silent');
    }
  }

  close(reason: string): void {
    if (this.closed.aborted) return;
    this.closing.abort(reason);
    for (const query of this.queries.values()) query.abort();
    this.link.close(reason);
  }

  private receive(raw: unknown): void {
    if (this.closed.aborted) return;
    const { clock, log } = this.context;
    this.heardAtMs = clock.monotonic();
    const { data: message } = hubMessage.safeParse(raw);
    if (message?.type === 'heartbeat') return;
    if (message?.type === 'cancel') return this.queries.get(message.id)?.abort();

    const id = (raw as { id?: unknown } | null)?.id;
    if (typeof id !== 'number' || !Number.isSafeInteger(id)) return this.close('the hub sent an unknown message');
    if (id <= this.lastId) return log.warn('Ignored a repeated request', { id });
    this.lastId = id;
    if (!message) {
      const faults = schemaErrors(hubMessage, raw).slice(0, 5).map(formatFieldError);
      return this.refuse(id, new Refusal('Invalid', `the agent does not accept this: ${faults.join('; ')}`));
    }
    if (message.type === 'query') return this.ask(id, message.query);

    if (this.commands >= MOST_COMMANDS) return this.refuse(id, busy(MOST_COMMANDS, 'commands'));
    const notAfterMs = Math.min(message.notAfterMs, clock.monotonic() + COMMAND_LIFE_MS);
    const mandate = { actor: message.actor, isLive: () => !this.closed.aborted && clock.monotonic() <= notAfterMs };
    this.commands++;
    void this.answer(id, this.handlers.command(message.command, mandate)).then(() => this.commands--);
  }

  private ask(id: number, query: Query): void {
    if (this.queries.size >= MOST_QUERIES) return this.refuse(id, busy(MOST_QUERIES, 'queries and logs'));
    const ending = new AbortController();
    this.queries.set(id, ending);
    const listening: Listening = {
      signal: ending.signal,
      lines: (lines) => this.link.send({ type: 'lines', id, lines }),
    };
    void this.answer(id, this.handlers.query(query, listening)).then(() => this.queries.delete(id));
  }

  private answer(id: number, work: Promise<unknown>): Promise<void> {
    return work.then(
      (value) => this.link.send({ type: 'result', id, value }),
      (error: unknown) => this.refuse(id, error instanceof Refusal ? error : new Refusal('Unknown', messageOf(error))),
    );
  }

  private refuse(id: number, { failure }: Refusal): void {
    void this.link.send({ type: 'failure', id, error: failure });
  }
}

function busy(most: number, what: string): Refusal {
  return new Refusal('Exhausted', `the agent is at work on ${most} ${what}; try again in a moment`);
}
