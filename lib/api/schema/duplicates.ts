import { errorIf, type FieldError, type Path } from '../../support/field-error';

/** An error for each value that an earlier one equals. Absent values equal nothing. */
export function duplicateErrors(
  values: readonly (string | undefined)[],
  pathOf: (index: number) => Path,
  remedy = 'remove or rename one',
): FieldError[] {
  const seen = new Set<string | undefined>();
  return values.flatMap((value, index) => {
    const repeated = value !== undefined && seen.has(value);
    seen.add(value);
    return errorIf(repeated, pathOf(index), `"${value}" is used twice; ${remedy}`);
  });
}
