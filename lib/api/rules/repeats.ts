import { type Fault, faultIf, type Path } from '../fault';

/** A fault for each value that an earlier one equals. Absent values equal nothing. */
export function repeatFaults(
  values: readonly (string | undefined)[],
  pathOf: (index: number) => Path,
  remedy = 'remove or rename one',
): Fault[] {
  const seen = new Set<string | undefined>();
  return values.flatMap((value, index) => {
    const repeated = value !== undefined && seen.has(value);
    seen.add(value);
    return faultIf(repeated, pathOf(index), `"${value}" is used twice; ${remedy}`);
  });
}
