import type { VNode } from 'preact';
import { Observable, useValue } from '../data/observable';
import { Notice, type Tone } from './messages';

const SHOWN_MS = 6000;
const MAX_SHOWN = 3;

const toasts = new Observable<readonly { id: number; text: string; tone: Tone }[]>([]);
let lastId = 0;

export function toast(text: string, tone: Tone = 'good'): void {
  const id = ++lastId;
  toasts.set([...toasts.value.filter((shown) => shown.text !== text), { id, text, tone }].slice(-MAX_SHOWN));
  setTimeout(() => toasts.set(toasts.value.filter((shown) => shown.id !== id)), SHOWN_MS);
}

export function Toasts(): VNode {
  return (
    <div class="toasts" role="status">
      {useValue(toasts).map(({ id, text, tone }) => (
        <Notice key={id} tone={tone} title={text} />
      ))}
    </div>
  );
}
