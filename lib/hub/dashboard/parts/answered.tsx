import type { ComponentChildren, VNode } from 'preact';
import type { ApiError } from '../../server/contract';
import type { Answer } from '../data/answer';
import { sentence } from '../model/format';
import { Button } from './button';
import { Loading, Notice } from './messages';

export function LoadFailure({ what, error, retry }: { what: string; error: ApiError; retry: () => void }): VNode {
  return (
    <Notice tone="bad" title={`Could not load ${what}`} role="alert">
      <p>{sentence(error.message)}</p>
      <Button icon="restart" onClick={retry}>
        Try again
      </Button>
    </Notice>
  );
}

interface AnsweredProps<T> {
  readonly what: string;
  readonly answer: Answer<T>;
  readonly children: (value: T) => ComponentChildren;
}

export function Answered<T>({ what, answer: { value, error, refresh }, children }: AnsweredProps<T>): VNode {
  return (
    <>
      {error && <LoadFailure what={what} error={error} retry={refresh} />}
      {value === undefined ? !error && <Loading what={what} /> : children(value)}
    </>
  );
}
