import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Rows drawn beyond each edge, which cover for the frame that drawing lags behind scrolling. */
const SPARE_ROWS = 6;

export interface Layout {
  readonly rowPx: number;
  /** Items sit side by side, at least this wide. @default - one to a row */
  readonly itemPx?: number;
  /** The height of a header that sticks to the top. */
  readonly headerPx?: number;
  /** When this changes it is another list, shown from its top. */
  readonly subject?: string;
}

export interface Window<T> {
  /** For the element that scrolls. Each item in it carries `data-index`. */
  readonly scroller: {
    readonly ref: RefObject<HTMLDivElement | null>;
    onScroll(): void;
    onKeyDown(event: KeyboardEvent): void;
    onFocusIn(event: FocusEvent): void;
  };
  readonly columns: number;
  readonly heightPx: number;
  /** Only the current item is in the tab order. It is drawn even when out of sight, so that it keeps the focus. */
  readonly drawn: readonly { readonly item: T; readonly index: number; readonly current: boolean }[];
}

const CONTROLS = 'a, input';
const itemAround = (target: EventTarget | null): HTMLElement | null => (target as Element).closest('[data-index]');
const placeOf = (control: Element): number => [...itemAround(control)!.querySelectorAll(CONTROLS)].indexOf(control);

/** Draws only the part of a long list that is in sight, and lets the arrow keys walk all of it. */
export function useWindow<T extends { key: string }>(items: readonly T[], layout: Layout): Window<T> {
  const { rowPx, itemPx, headerPx = 0, subject } = layout;
  const ref = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [held, setHeld] = useState<{ key?: string; index: number }>({ index: 0 });
  const controlToFocus = useRef<number | undefined>(undefined);

  useLayoutEffect(() => {
    const element = ref.current!;
    const measure = (): void => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    ref.current!.scrollTop = 0;
    setTopRow(0);
    setHeld({ index: 0 });
  }, [subject]);

  const columns = itemPx ? Math.max(1, Math.floor(size.width / itemPx)) : 1;
  const rowsInSight = Math.ceil(size.height / rowPx);
  const found =
    !held.key || items[held.index]?.key === held.key ? held.index : items.findIndex(({ key }) => key === held.key);
  const current = found >= 0 ? found : Math.min(held.index, items.length - 1);

  // The focus is also put back when its item has moved or gone, since the browser drops it then.
  const focused = ref.current?.contains(document.activeElement) ? document.activeElement : null;
  const controlInFocus = focused && itemAround(focused) ? placeOf(focused) : undefined;
  useLayoutEffect(() => {
    if (document.activeElement === document.body) controlToFocus.current ??= controlInFocus;
    if (controlToFocus.current === undefined) return;
    const controls = ref.current!.querySelector(`[data-index="${current}"]`)?.querySelectorAll<HTMLElement>(CONTROLS);
    controls?.[controlToFocus.current]?.focus({ preventScroll: true });
    controlToFocus.current = undefined;
  });

  function onKeyDown(event: KeyboardEvent): void {
    const from = itemAround(event.target);
    const page = columns * Math.max(1, rowsInSight - 2);
    const steps: Record<string, number> = {
      ...{ ArrowDown: columns, ArrowUp: -columns, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity },
      ...(itemPx ? { ArrowRight: 1, ArrowLeft: -1 } : {}),
    };
    const step = steps[event.key];
    if (!from || !step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(items.length - 1, current + step));
    const element = ref.current!;
    const top = Math.floor(index / columns) * rowPx;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + rowPx + headerPx - size.height));
    controlToFocus.current = placeOf(event.target as Element);
    setHeld({ key: items[index]?.key, index });
  }

  function onFocusIn({ target }: FocusEvent): void {
    const index = Number(itemAround(target)?.dataset.index);
    if (items[index]) setHeld({ key: items[index].key, index });
  }

  const first = Math.max(0, topRow - SPARE_ROWS) * columns;
  const end = Math.min(items.length, (topRow + rowsInSight + SPARE_ROWS) * columns);
  const indexes = Array.from({ length: Math.max(0, end - first) }, (_, offset) => first + offset);
  if (current >= 0 && !indexes.includes(current)) indexes.splice(current < first ? 0 : indexes.length, 0, current);

  return {
    scroller: { ref, onKeyDown, onFocusIn, onScroll: () => setTopRow(Math.floor(ref.current!.scrollTop / rowPx)) },
    columns,
    heightPx: Math.ceil(items.length / columns) * rowPx,
    drawn: indexes.map((index) => ({ item: items[index]!, index, current: index === current })),
  };
}
