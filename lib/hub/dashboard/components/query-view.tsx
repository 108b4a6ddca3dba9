import type { ComponentChildren, VNode } from 'preact';
import type { ApiError } from '../../server/contract';
import type { QueryState } from '../data/query';
import { toSentence } from '../model/format';
import { Button } from './button';
import { Loading, Notice } from './messages';

export function LoadFailure({ what, error, retry }: { what: string; error: ApiError; retry: () => void }): VNode {
  return (
    <Notice tone="bad" title={`Could not load ${what}`} role="alert">
      <p>{toSentence(error.message)}</p>
      <Button icon="restart" onClick={retry}>
        Try again
      </Button>
    </Notice>
  );
}

interface QueryViewProps<T> {
  readonly what: string;
  readonly query: QueryState<T>;
  readonly children: (value: T) => ComponentChildren;
}

export function QueryView<T>({ what, query: { value, error, refresh }, children }: QueryViewProps<T>): VNode {
  return (
    <>
      {error && <LoadFailure what={what} error={error} retry={refresh} />}
      {value === undefined ? !error && <Loading what={what} /> : children(value)}
    </>
  );
}
