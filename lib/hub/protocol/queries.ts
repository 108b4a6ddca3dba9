import * as z from 'zod';
import { count, message, name, objectName, time, word } from './fields';
import type { Role } from './roles';

export const MOST_ROWS = 200;
export const MOST_LOG_LINES = 5000;
/** Longer lines are cut. */
export const LONGEST_LOG_LINE = 8192;

/** All that a hub can ask of an agent. */
export const query = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('why'), namespace: name, server: name }),
  z.strictObject({ type: z.literal('details'), namespace: name, server: name }),
  z.strictObject({ type: z.literal('events'), namespace: name, of: z.enum(['server', 'set']), name }),
  z.strictObject({ type: z.literal('backups'), namespace: name, server: name }),
  z.strictObject({ type: z.literal('revisions'), namespace: name, set: name }),
  z.strictObject({
    type: z.literal('logs'),
    namespace: name,
    server: name,
    container: name.optional().describe('Default: the first.'),
    tailLines: count.max(MOST_LOG_LINES).optional().describe('Default 200.'),
    follow: z.boolean().optional(),
    previous: z.boolean().optional().describe("From before the container's last restart."),
  }),
]);
export type Query = z.infer<typeof query>;
export type QueryType = Query['type'];
export type QueryOf<T extends QueryType> = Extract<Query, { type: T }>;

export const QUERY_ROLES: Readonly<Record<QueryType, Role>> = {
  why: 'viewer',
  details: 'viewer',
  events: 'viewer',
  backups: 'viewer',
  revisions: 'viewer',
  logs: 'viewer',
};

const level = z.enum(['stuck', 'waiting', 'intended']);

export const explanation = z.object({
  state: word,
  verdict: z.enum([...level.options, 'fine']),
  reasons: z
    .array(z.object({ level, reason: word, message, remedy: message.optional(), until: time.optional() }))
    .max(MOST_ROWS)
    .describe('Gravest first. Each message is a clause in which "it" is the server.'),
});
export type Explanation = z.infer<typeof explanation>;

export const serverDetails = z.object({
  labels: z.record(word, word),
  annotations: z.record(word, message),
  containers: z.array(z.object({ name, image: word, ready: z.boolean(), restarts: count })).max(MOST_ROWS),
});
export type ServerDetails = z.infer<typeof serverDetails>;

export const eventView = z.object({
  type: z.enum(['Normal', 'Warning']),
  reason: word,
  message,
  object: word.describe('Such as Pod/arena-0.'),
  count,
  time,
});
export type EventView = z.infer<typeof eventView>;

const task = { name: objectName, phase: word, message, time };
export const backupView = z.object({
  ...task,
  sizeBytes: count.optional(),
  safetyCopy: z.boolean(),
  notes: z.array(word).max(10).optional().describe('What to know before restoring it, such as "another world".'),
});
export type BackupView = z.infer<typeof backupView>;
export const restoreView = z.object({ ...task, from: word.optional() });
export type RestoreView = z.infer<typeof restoreView>;

export const revisionView = z.object({
  name: objectName,
  number: count,
  image: word.optional(),
  servers: count.describe('Servers that run it.'),
  createdAt: time,
});
export type RevisionView = z.infer<typeof revisionView>;

/** Lists are newest first. Logs come as `lines` messages, and their result marks the end. */
export const QUERY_RESULTS = {
  why: explanation,
  details: serverDetails,
  events: z.object({ events: z.array(eventView).max(MOST_ROWS) }),
  backups: z.object({
    backups: z.array(backupView).max(MOST_ROWS),
    restores: z.array(restoreView).max(MOST_ROWS),
    repository: z
      .object(task)
      .optional()
      .describe('The latest reading of the repository. The list is whole once that has succeeded.'),
  }),
  revisions: z.object({ revisions: z.array(revisionView).max(MOST_ROWS) }),
  logs: z.object({}),
} as const satisfies Record<QueryType, z.ZodType>;
export type QueryResult<T extends QueryType> = z.infer<(typeof QUERY_RESULTS)[T]>;
