import type { Api, LogEvents } from '../../server/contract';
import { hubError, RequestError, type RequestOptions, send } from './api';

/** The hub sends a heartbeat every 15 seconds. */
const IDLE_TIMEOUT_MS = 35_000;

type Event<Events> = { [Name in keyof Events]: { name: Name; data: Events[Name]; id?: string } }[keyof Events];

/**
 * Reads server-sent events until the hub ends them, and throws if they break off. `EventSource` would hide why a
 * stream was refused, and would wait for ever on a dead connection.
 */
export async function readEvents<Events, Route extends keyof Api>(
  route: Route,
  options: RequestOptions<Route> & { signal: AbortSignal },
  take: (event: Event<Events>) => void,
): Promise<void> {
  const silence = new AbortController();
  let timer = setTimeout(() => silence.abort(), IDLE_TIMEOUT_MS);
  try {
    const response = await send(route, { ...options, signal: AbortSignal.any([options.signal, silence.signal]) });
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ''; ;) {
      const chunk = await reader.read().catch(() => undefined);
      if (!chunk || chunk.done || options.signal.aborted)
        throw new RequestError({ code: 'Unavailable', message: 'the connection to the hub broke' });
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), IDLE_TIMEOUT_MS);
      const blocks = (rest + chunk.value).split('\n\n');
      rest = blocks.pop()!;
      for (const block of blocks) {
        const lines = block.split('\n');
        const field = (name: string): string | undefined =>
          lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
        const [name, data] = [field('event'), JSON.parse(field('data') ?? '{}') as LogEvents['end']];
        if (name !== 'end') take({ name, data, id: field('id') } as Event<Events>);
        else if (data.error) throw hubError(data.error);
        else return;
      }
    }
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}
