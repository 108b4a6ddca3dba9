import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Extra rows beyond each edge, because rendering lags one frame behind scrolling. */
const OVERSCAN_ROWS = 6;

export interface VirtualListLayout {
  readonly rowPx: number;
  /** Items sit side by side, at least this wide. @default - one to a row */
  readonly itemPx?: number;
  /** The height of a header that sticks to the top. */
  readonly headerPx?: number;
  /** When this changes, the list scrolls back to the top. */
  readonly listKey?: string;
}

export interface VirtualList<T> {
  /** Props for the scrolling element. Each item inside it must have `data-index`. */
  readonly scroller: {
    readonly ref: RefObject<HTMLDivElement | null>;
    onScroll(): void;
    onKeyDown(event: KeyboardEvent): void;
    onFocusIn(event: FocusEvent): void;
  };
  readonly columns: number;
  readonly heightPx: number;
  /** Only the current item is in the tab order. It is rendered even when off screen, so that it keeps the focus. */
  readonly rendered: readonly { readonly item: T; readonly index: number; readonly current: boolean }[];
}

const CONTROLS = 'a, input';
const itemAround = (target: EventTarget | null): HTMLElement | null => (target as Element).closest('[data-index]');
const controlIndexOf = (control: Element): number =>
  [...itemAround(control)!.querySelectorAll(CONTROLS)].indexOf(control);

/** Renders only the visible part of a long list, and lets the arrow keys move through all of it. */
export function useVirtualList<T extends { key: string }>(
  items: readonly T[],
  layout: VirtualListLayout,
): VirtualList<T> {
  const { rowPx, itemPx, headerPx = 0, listKey } = layout;
  const ref = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [active, setActive] = useState<{ key?: string; index: number }>({ index: 0 });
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
    setActive({ index: 0 });
  }, [listKey]);

  const columns = itemPx ? Math.max(1, Math.floor(size.width / itemPx)) : 1;
  const visibleRows = Math.ceil(size.height / rowPx);
  const found =
    !active.key || items[active.index]?.key === active.key
      ? active.index
      : items.findIndex(({ key }) => key === active.key);
  const current = found >= 0 ? found : Math.min(active.index, items.length - 1);

  // The browser drops the focus when the focused item moves or is removed, so restore it then too.
  const focused = ref.current?.contains(document.activeElement) ? document.activeElement : null;
  const controlInFocus = focused && itemAround(focused) ? controlIndexOf(focused) : undefined;
  useLayoutEffect(() => {
    if (document.activeElement === document.body) controlToFocus.current ??= controlInFocus;
    if (controlToFocus.current === undefined) return;
    const controls = ref.current!.querySelector(`[data-index="${current}"]`)?.querySelectorAll<HTMLElement>(CONTROLS);
    controls?.[controlToFocus.current]?.focus({ preventScroll: true });
    controlToFocus.current = undefined;
  });

  function onKeyDown(event: KeyboardEvent): void {
    const from = itemAround(event.target);
    const page = columns * Math.max(1, visibleRows - 2);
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
    controlToFocus.current = controlIndexOf(event.target as Element);
    setActive({ key: items[index]?.key, index });
  }

  function onFocusIn({ target }: FocusEvent): void {
    const index = Number(itemAround(target)?.dataset.index);
    if (items[index]) setActive({ key: items[index].key, index });
  }

  const first = Math.max(0, topRow - OVERSCAN_ROWS) * columns;
  const end = Math.min(items.length, (topRow + visibleRows + OVERSCAN_ROWS) * columns);
  const indexes = Array.from({ length: Math.max(0, end - first) }, (_, offset) => first + offset);
  if (current >= 0 && !indexes.includes(current)) indexes.splice(current < first ? 0 : indexes.length, 0, current);

  return {
    scroller: { ref, onKeyDown, onFocusIn, onScroll: () => setTopRow(Math.floor(ref.current!.scrollTop / rowPx)) },
    columns,
    heightPx: Math.ceil(items.length / columns) * rowPx,
    rendered: indexes.map((index) => ({ item: items[index]!, index, current: index === current })),
  };
}
