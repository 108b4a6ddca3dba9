import { randomBytes } from 'node:crypto';
import { LIMITS } from '../limits';
import type { Change } from './rows';

const bytesOf = ({ before, after }: Change): number => Math.max(before?.bytes ?? 0, after?.bytes ?? 0);

/** The latest changes of the fleet, in order. A list or a watch is a position in it, and so needs no queue of its own. */
export class Journal {
  /** Keeps a version of an earlier run from passing for one of this. */
  private readonly run = randomBytes(6).toString('hex');
  private changes: Change[] = [];
  private first = 0;
  private bytes = 0;

  constructor(private readonly capacityBytes: number = LIMITS.journalBytes) {}

  get end(): number {
    return this.first + this.changes.length;
  }

  append(change: Change): void {
    this.changes.push(change);
    if ((this.bytes += bytesOf(change)) <= this.capacityBytes) return;
    let dropped = 0;
    while (this.bytes > this.capacityBytes * 0.75) this.bytes -= bytesOf(this.changes[dropped++]!);
    this.changes = this.changes.slice(dropped);
    this.first += dropped;
  }

  /** Undefined once the position is forgotten. */
  from(position: number, most = Infinity): Change[] | undefined {
    const start = position - this.first;
    return start < 0 ? undefined : this.changes.slice(start, start + most);
  }

  versionAt(position = this.end): string {
    return `${this.run}.${position}`;
  }

  positionOf(version: string | undefined): number | undefined {
    const [, run, digits] = /^(\w+)\.(\d+)$/.exec(version ?? '') ?? [];
    const position = Number(digits);
    return run === this.run && position >= this.first && position <= this.end ? position : undefined;
  }
}
