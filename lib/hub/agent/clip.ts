import { MOST_ROWS } from '../protocol';
import { LONGEST_MESSAGE, LONGEST_WORD } from '../protocol/fields';

// A hub refuses a message in which any text is too long, and anyone who can write an object chooses some of them.

const clipTo =
  (length: number) =>
  <T extends string | undefined>(text: T): T =>
    (text !== undefined && text.length > length ? `${text.slice(0, length - 1)}…` : text) as T;

export const asWord = clipTo(LONGEST_WORD);
export const asMessage = clipTo(LONGEST_MESSAGE);

/** Newest first, and no more than a message may hold. */
export function newest<T extends { time: string }>(rows: T[]): T[] {
  return rows
    .reverse()
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time))
    .slice(0, MOST_ROWS);
}
