import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that components can subscribe to. */
export class Observable<T> {
  private readonly listeners = new Set<() => void>();

  constructor(private current: T) {}

  get value(): T {
    return this.current;
  }

  set(value: T): void {
    this.current = value;
    for (const listener of this.listeners) listener();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useValue<T>(observable: Observable<T>): T {
  const [, show] = useState({});
  useLayoutEffect(() => observable.subscribe(() => show({})), [observable]);
  return observable.value;
}
