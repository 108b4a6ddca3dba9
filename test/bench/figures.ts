import { median } from './measure';
import type { Figure } from './scenario';

export const misses = ({ value, atMost = Infinity, atLeast = -Infinity }: Figure) =>
  !(value <= atMost && value >= atLeast);

const shown = (value: number) => (Number.isInteger(value) ? String(value) : value.toFixed(2));

/** One line. Targets are `judged` only at a scenario's own size. */
export function lineOf(figure: Figure & { readonly runs?: readonly number[] }, judged: boolean) {
  const { name, value, unit = '', atMost, atLeast, runs } = figure;
  const bound = atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`;
  const target = (atMost ?? atLeast) !== undefined && `target: ${bound}${judged && misses(figure) ? ', MISSED' : ''}`;
  const notes = [runs && `(${runs.map(shown).join(', ')})`, target].filter(Boolean).join(' ');
  return `  ${name.padEnd(60)}${shown(value).padStart(9)} ${unit.padEnd(4)}${notes}`.trimEnd();
}

/** The median of each figure that every run reported. */
export function mediansOf(runs: readonly Figure[][]) {
  return runs[0]!.flatMap((figure) => {
    const values = runs.flatMap((run) => run.find(({ name }) => name === figure.name)?.value ?? []);
    return values.length === runs.length ? { ...figure, value: median(values), runs: values } : [];
  });
}
