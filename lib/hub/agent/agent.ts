import { AGENT } from '../../api/hub/agent';
import { refOf } from '../../api/kubernetes/object';
import { systemClock as clock } from '../../runtime/clock';
import { Kube } from '../../runtime/kube/client';
import type { Connection } from '../../runtime/kube/connection';
import { discoverMode } from '../../runtime/kube/discovery';
import { type Logger, messageOf } from '../../runtime/log';
import { aborted, Manager } from '../../runtime/manager';
import { type Command, HEARTBEAT_MS, type LinkToHub, PROTOCOL_VERSION, type Query, Refusal } from '../protocol';
import { carryOut } from './commands';
import { answer, type FactReader } from './queries';
import { expired, refusalOf } from './refusals';
import { Reporter, type ViewSource } from './reporter';
import { type Handlers, type Listening, type Mandate, Session } from './session';
import { Territory } from './territory';

export interface AgentOptions {
  readonly connection: Connection;
  readonly log: Logger;
  /** @default - all */
  readonly namespaces?: readonly string[] | undefined;
  /** Refuses every command. */
  readonly readOnly?: boolean;
  /** For credentials that may reach beyond the namespaces, to nodes and the platform. @default - looks no further */
  readonly readFacts?: FactReader;
}

const FIELD_MANAGER = `shardkit-${AGENT.entry}`;
/** Within the time that a hub waits beyond a command's life. */
const REQUEST_TIMEOUT_MS = 8000;
const PROBE_TIMEOUT_MS = 4000;

/** One cluster as a hub may see and change it. */
export class Agent {
  private readonly territories: readonly Territory[];
  private readonly reporters = new Set<Reporter>();
  private readonly synced: Promise<unknown>;
  private outage: string | undefined;

  constructor(private readonly options: AgentOptions) {
    const { connection, log, namespaces = [undefined], readFacts } = options;
    this.territories = [...new Set(namespaces)].map((namespace) => {
      const manager = new Manager({
        connection,
        namespace,
        fieldManager: FIELD_MANAGER,
        log: log.child({ namespace }),
      });
      const territory = new Territory(manager, readFacts !== undefined);
      territory.onChange((kind, key) => this.reporters.forEach((reporter) => reporter.touch(kind, key)));
      return territory;
    });
    this.synced = Promise.all(
      this.territories.map(({ manager }) => new Promise<void>((done) => manager.whileRunning(async () => done()))),
    );
  }

  /** It has read all its namespaces. */
  get ready(): boolean {
    return this.territories.every(({ manager }) => manager.ready);
  }

  /** Follows the cluster until the signal aborts, whether or not a hub listens. */
  async run(signal: AbortSignal): Promise<void> {
    await Promise.all([...this.territories.map(({ manager }) => manager.run(signal)), this.probe(signal)]);
  }

  /** Talks to a hub until the link closes or the signal aborts, and gives the reason. */
  async serve(link: LinkToHub, signal: AbortSignal): Promise<string> {
    const { log, namespaces, readOnly = false } = this.options;
    const handlers: Handlers = {
      command: (command, mandate) => this.obey(command, mandate),
      query: (query, listening) => this.answer(query, listening),
      trouble: () => this.trouble(),
    };
    const session = new Session(link, handlers, { clock, log });
    const stop = (): void => session.close('the agent is stopping');
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    const source: ViewSource = {
      keys: (kind) => this.territories.flatMap((territory) => territory.keys(kind)),
      view: (kind, key) => this.territoryOf(refOf(key).namespace!).view(kind, key),
    };
    const reporter = new Reporter(source, (message) => link.send(message), { clock, log });
    const report = async (): Promise<void> => {
      await Promise.race([this.synced, aborted(session.closed)]);
      // The last heartbeat may have said that it was still reading.
      await link.send({ type: 'heartbeat', clockMs: clock.monotonic(), trouble: this.trouble() });
      this.reporters.add(reporter);
      await reporter.run(session.closed);
    };
    const about = { protocol: PROTOCOL_VERSION, namespaces: namespaces && [...namespaces], readOnly };
    void link.send({ type: 'hello', clockMs: clock.monotonic(), ...about });
    await Promise.all([session.keepAlive(), report()]);
    this.reporters.delete(reporter);
    signal.removeEventListener('abort', stop);
    return String(session.closed.reason);
  }

  private async obey(command: Command, mandate: Mandate): Promise<unknown> {
    const { connection, log, readOnly } = this.options;
    const about = { command: command.type, namespace: command.namespace, actor: mandate.actor };
    let wasWriteSent = false;
    const mayWrite = (): boolean => mandate.isLive() && (wasWriteSent = true);
    // A client of its own, which asks at the last moment before each write whether the command is still live.
    const kube = new Kube(connection, { fieldManager: FIELD_MANAGER, timeoutMs: REQUEST_TIMEOUT_MS, mayWrite });
    try {
      if (readOnly) throw new Refusal('Forbidden', "this cluster's agent is read-only");
      const territory = this.reachable(command.namespace);
      if (!mandate.isLive()) throw expired();
      const result = await carryOut(command, { ...mandate, kube, territory });
      log.info('Carried out a command', about);
      return result;
    } catch (error) {
      const refusal = refusalOf(error, wasWriteSent);
      log.info('A command failed', { ...about, code: refusal.code, reason: refusal.message });
      throw refusal;
    } finally {
      kube.close();
    }
  }

  private async answer(query: Query, listening: Listening): Promise<unknown> {
    try {
      return await answer(query, this.reachable(query.namespace), listening, this.options);
    } catch (error) {
      throw refusalOf(error, false);
    }
  }

  private territoryOf(namespace: string): Territory {
    const territory = this.territories.find(({ manager }) => (manager.namespace ?? namespace) === namespace);
    if (!territory) throw new Refusal('Forbidden', `this cluster's agent was not given the namespace ${namespace}`);
    return territory;
  }

  private reachable(namespace: string): Territory {
    const territory = this.territoryOf(namespace);
    const trouble = this.trouble();
    if (trouble) throw new Refusal('Unavailable', trouble);
    return territory;
  }

  private trouble(): string | undefined {
    const unread = this.territories.find(({ manager }) => !manager.ready)?.manager;
    const where = unread?.namespace ? `namespace ${unread.namespace}` : 'its cluster';
    return this.outage ?? (unread && `the agent has not yet been able to read ${where}`);
  }

  /** A watch on a dead connection looks just like a quiet one, for over a minute. */
  private async probe(signal: AbortSignal): Promise<void> {
    const kube = new Kube(this.options.connection, { fieldManager: FIELD_MANAGER, timeoutMs: PROBE_TIMEOUT_MS });
    void aborted(signal).then(() => kube.close());
    while (!signal.aborted) {
      const mode = await discoverMode(kube, { retry: false }).catch(messageOf);
      this.outage = typeof mode === 'string' ? mode : undefined;
      if (typeof mode !== 'string' && mode !== kube.mode) {
        throw new Error(`the platform now serves its workloads in ${mode.workloadGroup}; start again to follow them`);
      }
      await clock.sleep(HEARTBEAT_MS, signal);
    }
  }
}
