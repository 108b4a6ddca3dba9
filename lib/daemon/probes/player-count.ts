import { timestamp } from '../../api/kubernetes/conditions';
import { unknownPlayers } from '../../api/probes/annotations';
import type { PlayerQuery, Players } from '../../api/probes/players';
import { INT32_MAX } from '../../api/schema/fields';
import { parsedJson } from '../../support/json';

/** The result of one player query. */
export interface PlayerCount {
  readonly count: number;
  readonly capacity: number | undefined;
}

export interface PlayerCountState {
  /** The value for the pod's annotation. It stays the same object until a write is needed. */
  readonly shown: Players | undefined;
  readonly shownAtMs: number;
  /** The last answer, which may be newer than `shown`. */
  readonly latest: Players | undefined;
  /** The number of consecutive failed queries. */
  readonly misses: number;
}

/** A changing count is written at most this often. A change to or from zero or unknown is written at once. */
const MIN_WRITE_INTERVAL_MS = 5000;

export function withAnswer(state: PlayerCountState, { count, capacity }: PlayerCount, nowMs: number): PlayerCountState {
  const { shown, shownAtMs } = state;
  const latest = { count, capacity, lastAnswerTime: timestamp(nowMs) };
  const unchanged = shown?.count === count && shown.capacity === capacity;
  const canWait = Boolean(shown?.count) && count > 0 && nowMs - shownAtMs < MIN_WRITE_INTERVAL_MS;
  return { ...(unchanged || canWait ? state : { shown: latest, shownAtMs: nowMs }), latest, misses: 0 };
}

export function withFailedQuery(state: PlayerCountState, failureThreshold: number): PlayerCountState {
  const { shown, latest = shown } = state;
  const misses = state.misses + 1;
  const lost = latest && shown?.count !== undefined && misses >= failureThreshold;
  return { ...state, misses, shown: lost ? unknownPlayers(latest) : shown };
}

/** Reads `3`, `3/16` or JSON. Anything else throws, since a guess of zero could end a match. */
export function parsePlayerCount(
  output: string,
  query: Pick<PlayerQuery, 'countField' | 'capacityField'>,
): PlayerCount {
  const { countField = 'count', capacityField = 'capacity' } = query;
  const text = output.trim();
  const plain = /^(\d+)(?:\s*\/\s*(\d+))?$/.exec(text);
  const json = plain ? undefined : parsedJson(text);
  const counted = plain ? plain[1] : Array.isArray(json) && !query.countField ? json : fieldOf(json, countField);
  const count = wholeNumber(Array.isArray(counted) ? counted.length : counted);
  if (count === undefined) {
    throw new Error(`expected 3, 3/16 or JSON with the field ${countField}, got ${JSON.stringify(text.slice(0, 80))}`);
  }
  return { count, capacity: wholeNumber(plain ? plain[2] : fieldOf(json, capacityField)) };
}

export function wholeNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  return typeof number === 'number' && Number.isInteger(number) && number >= 0 && number <= INT32_MAX
    ? number
    : undefined;
}

function fieldOf(json: unknown, path: string): unknown {
  const step = (value: unknown, key: string): unknown =>
    typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[key] : undefined;
  return path.split('.').reduce(step, json);
}
