import { LONGEST_MESSAGE, LONGEST_WORD } from '../protocol/fields';

// A hub refuses a message in which any text is too long, and anyone who can write an object chooses some of them.

const clipTo =
  (length: number) =>
  <T extends string | undefined>(text: T): T =>
    (text !== undefined && text.length > length ? `${text.slice(0, length - 1)}…` : text) as T;

export const asWord = clipTo(LONGEST_WORD);
export const asMessage = clipTo(LONGEST_MESSAGE);
