import type * as z from 'zod';
import type { Clock } from '../../../runtime/clock';
import {
  AgentClock,
  type AgentMessage,
  ANSWER_PATIENCE_MS,
  type Command,
  COMMAND_RESULTS,
  type CommandResult,
  type HubMessage,
  LARGEST_HUB_MESSAGE_BYTES,
  type LinkToAgent,
  type Query,
  QUERY_RESULTS,
  type QueryResult,
} from '../../protocol';
import { Rejection } from '../http/rejection';
import { LIMITS } from '../limits';

type Answer = Extract<AgentMessage, { id: number }>;

export interface QueryOptions {
  readonly signal: AbortSignal;
  readonly onLines?: (lines: string[]) => void;
}

interface Open {
  readonly onLines?: QueryOptions['onLines'];
  answer(answer: Exclude<Answer, { type: 'lines' }>): void;
  lose(why: string): void;
}

/** The commands and queries of one link. Each is sent once, at once, and ends with the link. */
export class Conversation {
  readonly agentClock: AgentClock;
  private readonly open = new Map<number, Open>();
  private lastId = 0;

  constructor(
    private readonly cluster: string,
    private readonly link: LinkToAgent,
    private readonly clock: Clock,
  ) {
    this.agentClock = new AgentClock(() => clock.monotonic());
  }

  command<C extends Command>(command: C, actor: string): Promise<CommandResult<C['type']>> {
    const message = {
      type: 'command',
      id: ++this.lastId,
      actor,
      notAfterMs: this.agentClock.deadline(),
      command,
    } as const;
    const lost = (why: string): Rejection =>
      new Rejection(
        'Unknown',
        `cluster ${this.cluster}: ${why}. The command may have been carried out, and will not be sent again; look before you repeat it`,
      );
    return this.ask(message, COMMAND_RESULTS[command.type], lost) as Promise<CommandResult<C['type']>>;
  }

  query<Q extends Query>(query: Q, options: QueryOptions): Promise<QueryResult<Q['type']>> {
    const lost = (why: string): Rejection => new Rejection('Unavailable', `cluster ${this.cluster}: ${why}; try again`);
    const answer = this.ask({ type: 'query', id: ++this.lastId, query }, QUERY_RESULTS[query.type], lost, options);
    return answer as Promise<QueryResult<Q['type']>>;
  }

  /** An answer that nobody waits for any more is dropped. */
  hear(answer: Answer): void {
    const open = this.open.get(answer.id);
    if (answer.type === 'lines') open?.onLines?.(answer.lines);
    else open?.answer(answer);
  }

  end(): void {
    for (const open of this.open.values()) open.lose('the connection to its agent was lost');
  }

  private ask(
    message: Extract<HubMessage, { type: 'command' | 'query' }>,
    result: z.ZodType,
    lost: (why: string) => Rejection,
    { signal, onLines }: Partial<QueryOptions> = {},
  ): Promise<unknown> {
    const { id } = message;
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw lost('the caller left');
      if (this.open.size >= LIMITS.openPerCluster) {
        throw new Rejection(
          'Unavailable',
          `cluster ${this.cluster}: its agent is too busy. Nothing was done; try again`,
        );
      }
      // The agent would close the link.
      if (Buffer.byteLength(JSON.stringify(message)) > LARGEST_HUB_MESSAGE_BYTES) {
        throw new Rejection('TooLarge', 'body: is too large to pass on to the agent; shorten it');
      }
      const finish = (): void => {
        this.open.delete(id);
        stopTimer?.();
        signal?.removeEventListener('abort', abandon);
      };
      const lose = (why: string): void => {
        finish();
        if (message.type === 'query') void this.link.send({ type: 'cancel', id });
        reject(lost(why));
      };
      const abandon = (): void => lose('the caller left');
      const endless = message.type === 'query' && message.query.type === 'logs' && message.query.follow;
      const stopTimer = endless
        ? undefined
        : this.clock.after(ANSWER_PATIENCE_MS, () =>
            lose(`its agent did not answer in ${ANSWER_PATIENCE_MS / 1000} s`),
          );
      signal?.addEventListener('abort', abandon);
      const answer: Open['answer'] = (answered) => {
        finish();
        if (answered.type === 'failure') return reject(Rejection.of(answered.error));
        const parsed = result.safeParse(answered.value);
        if (parsed.success) resolve(parsed.data);
        else reject(lost('its agent gave an answer that this hub cannot read'));
      };
      this.open.set(id, { onLines, answer, lose });
      void this.link.send(message);
    });
  }
}
