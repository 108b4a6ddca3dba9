export type Path = readonly (string | number)[];

/** Something wrong with an object. The message follows the path: "must be …; do this". */
export interface FieldError {
  readonly path: Path;
  readonly message: string;
  /** The path names a field that the schema lacks, which the API server would drop or refuse. */
  readonly unknownField?: true;
}

/** `spec.containers[0].name` */
export function formatPath(path: Path): string {
  return path
    .map((step, index) => {
      if (typeof step === 'number') return `[${step}]`;
      if (!/^[A-Za-z_]\w*$/.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join('');
}

export function formatFieldError({ path, message }: FieldError): string {
  return `${formatPath(path)}: ${message}`;
}

/** Prefixes the path of each error. */
export function under(path: Path, errors: readonly FieldError[]): FieldError[] {
  return errors.map((error) => ({ ...error, path: [...path, ...error.path] }));
}

export function errorIf(wrong: unknown, path: Path, message: string): FieldError[] {
  return wrong ? [{ path, message }] : [];
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((step, index) => path[index] === step);
}
