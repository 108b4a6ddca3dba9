import { MAX_ROWS } from '../protocol';
import { MAX_MESSAGE_LENGTH, MAX_SHORT_TEXT_LENGTH } from '../protocol/fields';

// The hub rejects a message that has an overlong text, and anyone who can write an object controls some of the texts.

const truncateTo =
  (length: number) =>
  <T extends string | undefined>(text: T): T =>
    (text !== undefined && text.length > length ? `${text.slice(0, length - 1)}…` : text) as T;

export const truncateShortText = truncateTo(MAX_SHORT_TEXT_LENGTH);
export const truncateMessage = truncateTo(MAX_MESSAGE_LENGTH);

/** Sorts rows newest first, and keeps as many as a message may hold. */
export function newestRows<T extends { time: string }>(rows: T[]): T[] {
  return rows
    .reverse()
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time))
    .slice(0, MAX_ROWS);
}
