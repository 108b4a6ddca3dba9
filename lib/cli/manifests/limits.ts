const MIB = 1024 * 1024;

export const LIMITS = {
  /** The size of one file, or of standard input. */
  fileBytes: 64 * MIB,
  /** The size of one YAML document. The API server accepts 3 MiB per object, but a List holds many. */
  documentBytes: 16 * MIB,
  /** How deeply lists and objects may be nested. */
  depth: 100,
  /**
   * How much the aliases of one document may expand to. Each value counts as 16 bytes, plus its length if it is a
   * string.
   */
  aliasBytes: 3 * MIB,
} as const;

export function inMib(bytes: number): string {
  return `${bytes / MIB} MiB`;
}

/** An error that makes a document unreadable. The offset is relative to the document. */
export class DocumentError extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

export const TOO_DEEP = `is nested more than ${LIMITS.depth} levels deep, which is the limit`;
