import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ApiError, LogEvents } from '../../../server/contract';
import { Button } from '../../components/button';
import { Badge } from '../../components/messages';
import { LoadFailure } from '../../components/query-view';
import { errorOf } from '../../data/api';
import { useValue } from '../../data/observable';
import { isLive } from '../../data/permissions';
import { readEvents } from '../../data/stream';
import { visible } from '../../data/visibility';
import type { ServerRow } from '../../model/fleet';

const MAX_LINES = 2000;
const TAIL_LINES = 500;
const REDRAW_INTERVAL_MS = 50;
const ROUTE = 'GET /servers/{cluster}/{namespace}/{name}/logs';
// eslint-disable-next-line no-control-regex -- games colour their logs for a terminal
const TERMINAL_CODES = /\u001b\[[0-9;?]*[A-Za-z]/g;

interface Log {
  readonly lines: readonly { number: number; text: string }[];
  readonly ended?: boolean;
  readonly error?: ApiError;
}

function useLog(server: ServerRow, query: { container?: string; previous: boolean }, reloads: number): Log {
  const [log, setLog] = useState<Log>({ lines: [] });
  const shown = useValue(visible);
  useEffect(() => {
    if (!shown) return undefined;
    const stop = new AbortController();
    let [lines, count]: [Log['lines'], number] = [[], 0];
    let timer: ReturnType<typeof setTimeout> | undefined;
    function show(end?: Omit<Log, 'lines'>): void {
      clearTimeout(timer);
      timer = undefined;
      if (!stop.signal.aborted) setLog({ lines, ...end });
    }
    show();
    const options = { params: server, query: { ...query, follow: true, tailLines: TAIL_LINES }, signal: stop.signal };
    readEvents<LogEvents, typeof ROUTE>(ROUTE, options, (event) => {
      if (event.name !== 'lines') return;
      const added = event.data.lines.map((line) => ({ number: count++, text: line.replace(TERMINAL_CODES, '') }));
      lines = [...lines, ...added].slice(-MAX_LINES);
      timer ??= setTimeout(() => show(), REDRAW_INTERVAL_MS);
    }).then(
      () => show({ ended: true }),
      (thrown) => show({ ended: true, error: errorOf(thrown) }),
    );
    return () => stop.abort();
  }, [shown, reloads, query.container, query.previous]);
  return log;
}

export function Logs({ server, containers }: { server: ServerRow; containers: readonly string[] }): VNode {
  const [container, setContainer] = useState<string>();
  const [previous, setPrevious] = useState(false);
  const [reloads, setReloads] = useState(0);
  const [filter, setFilter] = useState('');
  const { lines, ended, error } = useLog(server, { container, previous }, reloads);
  const again = (): void => setReloads(reloads + 1);

  // A log ends when its container does. Follow it again when the server changes, since it may have a new container.
  const life = [server.uid, server.state, server.restarts, isLive(server)].join();
  const followed = useRef(life);
  useEffect(() => {
    if (!ended || followed.current === life) return;
    followed.current = life;
    if (isLive(server)) again();
  }, [ended, life]);

  const view = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) view.current!.scrollTop = view.current!.scrollHeight;
  }, [lines, filter]);

  const matching = lines.filter(({ text }) => text.toLowerCase().includes(filter.toLowerCase()));
  return (
    <>
      <div class="filters row">
        <input
          type="search"
          aria-label="Filter the log"
          placeholder="Filter"
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        {containers.length > 1 && (
          <select aria-label="Container" onInput={({ currentTarget }) => setContainer(currentTarget.value)}>
            {containers.map((name) => (
              <option>{name}</option>
            ))}
          </select>
        )}
        <label class="check">
          <input type="checkbox" onInput={({ currentTarget }) => setPrevious(currentTarget.checked)} />
          Before the last restart
        </label>
        {ended ? (
          <Badge label="Ended" tone="neutral" icon="stop" />
        ) : (
          <Badge label="Following" tone="good" icon="live" />
        )}
        {ended && !error && (
          <Button icon="restart" onClick={again}>
            Reload
          </Button>
        )}
      </div>
      {error && <LoadFailure what="the log" error={error} retry={again} />}
      <div
        class="log"
        role="log"
        aria-label="Log"
        aria-live="off"
        tabIndex={0}
        hidden={error && lines.length === 0}
        ref={view}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          atEnd.current = scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        {matching.map(({ number, text }) => (
          <div key={number}>{text}</div>
        ))}
        {matching.length === 0 && (
          <i>{lines.length > 0 ? 'No line matches.' : ended ? 'The log is empty.' : 'Waiting for the first line…'}</i>
        )}
      </div>
    </>
  );
}
