import { createHash } from 'node:crypto';

/** Seeded random choices. Each purpose has its own sequence, so that the timing of one does not shift another. */
export class SeededRandom {
  private draws = 0;

  constructor(private readonly seed: string) {}

  for(purpose: string | number) {
    return new SeededRandom(`${this.seed}/${purpose}`);
  }

  /** Both ends are included. */
  between(min: number, max: number) {
    const digest = createHash('sha256').update(`${this.seed}#${this.draws++}`).digest();
    return min + (digest.readUInt32BE() % (max - min + 1));
  }

  chance(percent: number) {
    return this.between(1, 100) <= percent;
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.between(0, Math.max(items.length - 1, 0))];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.between(0, rest.length - 1), 1));
  }
}
