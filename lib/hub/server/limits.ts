/** What one caller or agent may ask of the hub. The API's manual lists them. */
export const LIMITS = {
  bodyBytes: 256 * 1024,
  pageItems: 1000,
  bulkServers: 1000,
  requestsPerSecond: 50,
  /** For each address: sign-ins, and requests whose credentials are wrong. */
  attempts: { perSecond: 2, burst: 30 },
  streamsPerCaller: 32,
  streams: 1000,
  /** A stream's reader that takes nothing for this long is cut off. */
  stalledMs: 30_000,
  heartbeatMs: 15_000,
  sessionsPerCaller: 20,
  /** Changes kept for watches that resume or lag. */
  journalChanges: 50_000,
  /** Sets, servers and templates together. */
  objectsPerCluster: 100_000,
  bytesPerCluster: 128 * 2 ** 20,
  idempotencyKeysPerCaller: 1000,
  idempotencyMs: 3_600_000,
} as const;
