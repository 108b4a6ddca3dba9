import { useEffect, useState } from 'preact/hooks';
import type { ApiError } from '../../server/contract';
import { errorOf } from './api';
import { useValue } from './observable';
import { visible } from './visibility';
import { outage } from './watch';

export interface QueryState<T> {
  /** The last value is kept while the next is fetched, and if that fetch fails. */
  readonly value?: T;
  readonly error?: ApiError;
  refresh(): void;
}

/** Fetches data that the watch does not carry: at once, whenever a trigger changes, and every `everyMs`. */
export function useQuery<T>(load: () => Promise<T>, everyMs: number, triggers: readonly unknown[] = []): QueryState<T> {
  const [state, setState] = useState<Omit<QueryState<T>, 'refresh'>>({});
  const [reloads, setReloads] = useState(0);
  const shown = useValue(visible);
  const connected = !useValue(outage);
  const refresh = (): void => setReloads((last) => last + 1);

  useEffect(() => {
    if (!shown) return undefined;
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    void load()
      .then(
        (value) => ({ value, error: undefined }),
        (thrown) => ({ error: errorOf(thrown) }),
      )
      .then((outcome) => {
        if (!wanted) return;
        setState((last) => ({ ...last, ...outcome }));
        timer = setTimeout(refresh, everyMs);
      });
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [reloads, shown, connected, ...triggers]);

  return { ...state, refresh };
}
