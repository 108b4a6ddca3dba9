import { randomBytes } from 'node:crypto';
import { LIMITS } from '../limits';
import type { ItemChange } from './inventory';

const bytesOf = ({ before, after }: ItemChange): number => Math.max(before?.bytes ?? 0, after?.bytes ?? 0);

/** The most recent changes, in order. Each list and watch keeps a position in it, and needs no queue of its own. */
export class ChangeLog {
  /** Part of each version, so that a version from before a restart is not accepted. */
  private readonly runId = randomBytes(6).toString('hex');
  private changes: ItemChange[] = [];
  private first = 0;
  private bytes = 0;

  constructor(private readonly capacityBytes: number = LIMITS.changeLogBytes) {}

  get end(): number {
    return this.first + this.changes.length;
  }

  append(change: ItemChange): void {
    this.changes.push(change);
    this.bytes += bytesOf(change);
    if (this.bytes <= this.capacityBytes) return;
    let dropped = 0;
    while (this.bytes > this.capacityBytes * 0.75) this.bytes -= bytesOf(this.changes[dropped++]!);
    this.changes = this.changes.slice(dropped);
    this.first += dropped;
  }

  /** Undefined if the position has been evicted. */
  from(position: number, limit = Infinity): ItemChange[] | undefined {
    const start = position - this.first;
    return start < 0 ? undefined : this.changes.slice(start, start + limit);
  }

  versionAt(position = this.end): string {
    return `${this.runId}.${position}`;
  }

  positionOf(version: string | undefined): number | undefined {
    const [, run, digits] = /^(\w+)\.(\d+)$/.exec(version ?? '') ?? [];
    const position = Number(digits);
    return run === this.runId && position >= this.first && position <= this.end ? position : undefined;
  }
}
