import { formatFieldError } from '../../../support/field-error';
import { schemaErrors } from '../../../api/schema/validate';
import type { Clock } from '../../../runtime/clock';
import type { Logger } from '../../../runtime/log';
import {
  type AgentMessage,
  agentMessage,
  HEARTBEAT_MS,
  type LinkToAgent,
  PROTOCOL_VERSION,
  SILENCE_MS,
} from '../../protocol';
import type { ClusterView } from '../fleet/fleet';
import { Inventory } from '../fleet/rows';
import { Rejection } from '../http/rejection';
import { LIMITS } from '../limits';
import { Conversation } from './conversation';

interface Connection {
  readonly link: LinkToAgent;
  readonly conversation: Conversation;
  /** What it has sent ahead of `synced`. */
  snapshot: Inventory | undefined;
  hello?: { readonly readOnly: boolean };
  trouble?: string | undefined;
  heardAtMs: number;
  silentBeats: number;
  stopTimer?: () => void;
}

/**
 * One cluster's agent, as it comes and goes. All that it says goes to this cluster's view and no other.
 * A new connection takes over once it has sent everything, so that the view is never half there.
 */
export class ClusterLink {
  private current: Connection | undefined;
  private arriving: Connection | undefined;

  constructor(
    readonly view: ClusterView,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  /** Throws unless the cluster is live: nothing is ever kept for later. */
  requireLive(): Conversation {
    const { name, stale } = this.view;
    if (this.current && !stale) return this.current.conversation;
    throw new Rejection(
      'Unavailable',
      `cluster ${name} is unreachable since ${stale?.since}: ${stale?.reason}. Nothing was done, or will be; try again when it is back`,
    );
  }

  /** Returns a way to end the connection. */
  attach(link: LinkToAgent): (reason: string) => void {
    if (this.arriving) this.drop(this.arriving, "another agent connected with this cluster's token");
    const { name } = this.view;
    const connection: Connection = {
      link,
      conversation: new Conversation(name, link, this.clock),
      snapshot: new Inventory(name),
      heardAtMs: this.clock.now(),
      silentBeats: 0,
    };
    this.arriving = connection;
    this.beat(connection);
    link.listen({
      message: (message) => this.receive(connection, message),
      closed: (reason) => this.drop(connection, 'the connection to its agent was lost', reason),
    });
    return (reason) => this.drop(connection, reason);
  }

  close(reason: string): void {
    for (const connection of [this.arriving, this.current]) if (connection) this.drop(connection, reason);
  }

  /** Counts beats, not time, so that a hub that was itself held up does not take it out on its agents. */
  private beat(connection: Connection): void {
    connection.stopTimer = this.clock.after(HEARTBEAT_MS, () => {
      if (connection.silentBeats++ * HEARTBEAT_MS >= SILENCE_MS) return this.drop(connection, 'its agent fell silent');
      void connection.link.send({ type: 'heartbeat' });
      this.beat(connection);
    });
  }

  private receive(connection: Connection, raw: unknown): void {
    if (connection !== this.current && connection !== this.arriving) return;
    const { data: message } = agentMessage.safeParse(raw);
    if (!message || (message.type === 'hello') === (connection.hello !== undefined)) {
      const [fault] = schemaErrors(agentMessage, raw);
      const detail = fault ? formatFieldError(fault) : 'hello must come first, and once';
      return this.drop(connection, "its agent sent a message that the hub refuses; the hub's log says why", detail);
    }
    connection.heardAtMs = this.clock.now();
    connection.silentBeats = 0;
    this.act(connection, message);
  }

  private act(connection: Connection, message: AgentMessage): void {
    const { view } = this;
    switch (message.type) {
      case 'hello':
        if (message.protocol !== PROTOCOL_VERSION) {
          const versions = `its agent speaks protocol ${message.protocol} and the hub ${PROTOCOL_VERSION}`;
          return this.drop(connection, `${versions}; upgrade the older one`);
        }
        connection.hello = { readOnly: message.readOnly };
        return connection.conversation.agentClock.heard(message.clockMs);
      case 'heartbeat':
        connection.conversation.agentClock.heard(message.clockMs);
        connection.trouble = message.trouble;
        return this.judge(connection);
      case 'changes':
        (connection.snapshot ?? view).apply(message);
        if (!(connection.snapshot ?? view.inventory).overLimit) return;
        return this.drop(
          connection,
          `its agent reports over ${LIMITS.objectsPerCluster} objects or ${LIMITS.bytesPerCluster / 2 ** 20} MiB; give it fewer namespaces`,
        );
      case 'synced':
        return this.takeOver(connection);
      default:
        return connection.conversation.hear(message);
    }
  }

  private takeOver(connection: Connection): void {
    const [{ snapshot }, former] = [connection, this.current];
    if (!snapshot) return;
    [this.current, this.arriving, connection.snapshot] = [connection, undefined, undefined];
    if (former) this.release(former, "another agent connected with this cluster's token");
    this.view.replace(snapshot, connection.hello!.readOnly);
    this.judge(connection);
    this.log.info('An agent has reported', { objects: snapshot.rows.size });
  }

  private judge(connection: Connection): void {
    const { trouble, heardAtMs } = connection;
    if (connection !== (this.current ?? this.arriving)) return;
    if (trouble !== undefined) this.view.markStale(`its agent cannot reach Kubernetes (${trouble})`, heardAtMs);
    else if (connection === this.current) this.view.markLive();
  }

  /** Every viewer of the cluster is shown the reason. The detail may quote any namespace, so it goes only to the log. */
  private drop(connection: Connection, reason: string, detail = reason): void {
    if (connection === this.current) this.current = undefined;
    else if (connection === this.arriving) this.arriving = undefined;
    else return;
    if (!this.current) this.view.markStale(reason, connection.heardAtMs);
    this.release(connection, detail);
  }

  private release(connection: Connection, reason: string): void {
    connection.stopTimer?.();
    connection.link.close(reason);
    connection.conversation.end();
    this.log.warn('An agent is disconnected', { reason });
  }
}
