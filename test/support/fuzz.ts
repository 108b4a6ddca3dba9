import fc from 'fast-check';
import { runInNewContext } from 'node:vm';

const { FUZZ_RUNS = '100', FUZZ_SEED = '1' } = process.env;
if (!/^[1-9]\d*$/.test(FUZZ_RUNS) || !/^-?\d+$/.test(FUZZ_SEED)) {
  throw new Error(`FUZZ_RUNS and FUZZ_SEED must be whole numbers, got "${FUZZ_RUNS}" and "${FUZZ_SEED}"`);
}
const NEVER_MS = 2 ** 31 - 1;

/** A test that `check` holds for every input. `cost` divides the runs of a slow one. */
export function fuzz<T>(name: string, inputs: fc.Arbitrary<T>, check: (input: T) => unknown, { cost = 1 } = {}) {
  const property = fc.asyncProperty(inputs, async (input) => void (await check(input)));
  const settings = { seed: Number(FUZZ_SEED), numRuns: Math.ceil(Number(FUZZ_RUNS) / cost) };
  test(name, () => fc.assert(property, settings), process.env.FUZZ_RUNS ? NEVER_MS : 60_000);
}

const ODD = ['', ' ', '\n', '\0', '"', '\\', '-', '.', ',', ':', '/', '0', '9', 'é', '😀', '__proto__', 'constructor'];

/** Text made of a language's own words, in any order, among odd characters. */
export const soup = (...words: string[]) =>
  fc
    .array(fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...words) }, fc.constantFrom(...ODD)), { maxLength: 12 })
    .map((parts) => parts.join(''));

/** Good text with a few slips of the hand, or none. */
export const mistyped = (good: fc.Arbitrary<string>) =>
  fc
    .tuple(good, fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...ODD)), { maxLength: 3 }))
    .map(([text, slips]) =>
      slips.reduce((now, [place, cut, added]) => {
        const at = place % (now.length + 1);
        return now.slice(0, at) + added + now.slice(at + cut);
      }, text),
    );

/** The result, or undefined after a refusal whose message fits. Any other error is a crash, and is thrown. */
export function unlessRefused<T>(parse: () => T, refusal: RegExp | (new (...args: any[]) => Error)) {
  try {
    return parse();
  } catch (error) {
    if (refusal instanceof RegExp ? refusal.test((error as Error).message) : error instanceof refusal) return undefined;
    throw error;
  }
}

/** So long that work which grows with its square takes minutes, where work in step with it takes milliseconds. */
export const huge = (unit: string) => unit.repeat(400_000 / unit.length);

/** Ends work that has run away, even inside a regular expression. */
export const bounded = <T>(work: () => T): T => runInNewContext('work()', { work }, { timeout: 20_000 });
