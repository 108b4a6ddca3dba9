/** What one caller or agent may ask of the hub. The API's manual lists them. */
export const LIMITS = {
  bodyBytes: 256 * 1024,
  /** Where no credentials are needed. Finding every fault of a large body takes long. */
  signInBodyBytes: 8 * 1024,
  pageItems: 1000,
  bulkServers: 1000,
  requestsPerSecond: 50,
  /** For each address: sign-ins, and requests whose credentials are wrong. */
  attempts: { perSecond: 5, burst: 100 },
  streamsPerCaller: 32,
  streams: 1000,
  /** A stream's reader that takes nothing for this long is cut off. */
  stalledMs: 30_000,
  heartbeatMs: 15_000,
  sessionsPerCaller: 20,
  /** Changes kept for watches that resume or lag. */
  journalBytes: 32 * 2 ** 20,
  /** Sets, servers and templates together. */
  objectsPerCluster: 100_000,
  bytesPerCluster: 64 * 2 ** 20,
  /** Past this, the hub reads the agent's connection more slowly. */
  agentBytesPerSecond: 16 * 2 ** 20,
  /** Commands and queries that one agent has yet to answer. */
  openPerCluster: 2000,
  /** A followed log cannot be slowed down, so its reader is cut off once this much waits for it. */
  logBytes: 8 * 2 ** 20,
  /** Logs that are not followed. Each is held whole until its reader has taken it. */
  logReadsPerCaller: 4,
  idempotencyKeysPerCaller: 1000,
  /** Of one caller's answers. Past it the oldest are let go, and their keys stay used. */
  idempotencyBytesPerCaller: 8 * 2 ** 20,
  idempotencyMs: 3_600_000,
} as const;
