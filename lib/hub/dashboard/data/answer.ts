import { useEffect, useState } from 'preact/hooks';
import type { ApiError } from '../../server/contract';
import { errorOf } from './api';
import { outage } from './watch';
import { useValue } from './observable';
import { visible } from './visibility';

export interface Answer<T> {
  /** The last one stays while the next is fetched, and if that fails. */
  readonly value?: T;
  readonly error?: ApiError;
  refresh(): void;
}

/** What the watch does not carry: asked for now, whenever a trigger changes, and every so often. */
export function useAnswer<T>(ask: () => Promise<T>, everyMs: number, triggers: readonly unknown[] = []): Answer<T> {
  const [state, setState] = useState<Omit<Answer<T>, 'refresh'>>({});
  const [round, setRound] = useState(0);
  const shown = useValue(visible);
  const connected = !useValue(outage);
  const refresh = (): void => setRound((last) => last + 1);

  useEffect(() => {
    if (!shown) return undefined;
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    void ask()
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
  }, [round, shown, connected, ...triggers]);

  return { ...state, refresh };
}
