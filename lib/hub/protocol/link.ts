import type { AgentMessage, HubMessage } from './messages';

export interface LinkListener {
  /** The message has not been validated yet. */
  message(message: unknown): void;
  /** Called once, whichever end closed the link. */
  closed(reason: string): void;
}

/** One end of an ordered channel between an agent and a hub. */
export interface Link<Out> {
  /** Resolves once the message is sent or the link has closed. Awaiting it gives backpressure. */
  send(message: Out): Promise<void>;
  /** Call it once, in the same tick in which the link was created. */
  listen(listener: LinkListener): void;
  close(reason: string): void;
}

export type LinkToHub = Link<AgentMessage>;
export type LinkToAgent = Link<HubMessage>;

/** Connects an agent and a hub that run in the same process. */
export function linkPair(): { toHub: LinkToHub; toAgent: LinkToAgent } {
  const listeners: (LinkListener | undefined)[] = [];
  let open = true;
  const nextTurn = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));
  const end = <Out>(own: number): Link<Out> => ({
    async send(message) {
      const text = JSON.stringify(message);
      await nextTurn();
      if (open) listeners[1 - own]?.message(JSON.parse(text));
    },
    listen(listener) {
      listeners[own] = listener;
    },
    close(reason) {
      if (open) void nextTurn().then(() => listeners.forEach((listener) => listener?.closed(reason)));
      open = false;
    },
  });
  return { toHub: end(0), toAgent: end(1) };
}
