// The HTTP API as types, for the browser. The compiler holds the route table to `Api`.

import type * as z from 'zod';
import type { CommandResult, QueryResult } from '../protocol';
import type { apiError } from './schemas/errors';
import type * as items from './schemas/items';
import type * as requests from './schemas/requests';

/** The body of every answer that is not 2xx. */
export type ApiError = z.infer<typeof apiError>;
export type ErrorCode = ApiError['code'];

export type Cluster = z.infer<typeof items.cluster>;
export type GameSet = z.infer<typeof items.set>;
export type Server = z.infer<typeof items.server>;
export type Template = z.infer<typeof items.template>;
export type Address = z.infer<typeof requests.address>;
export type Page<T> = z.infer<ReturnType<typeof items.pageOf<z.ZodType<T>>>>;
export type History = z.infer<typeof items.history>;
export type BulkResult = z.infer<typeof items.bulkResult>;
export type Allocated = z.infer<typeof items.allocated>;
export type WatchChanges = z.infer<typeof items.watchChanges>;

/**
 * Under `shardkit dashboard` there is no `csrfToken`. The link leads to `/#key=KEY` instead: the page keeps that in
 * `localStorage`, which other ports cannot read as they can a cookie, and sends it as `X-CSRF-Token`.
 */
export type Session = z.infer<typeof items.session>;

interface StreamEvents {
  /** Every 15 seconds. */
  heartbeat: Record<string, never>;
  /** The last event. */
  end: { error?: ApiError };
}

/** Server-sent events by name. From `synced` on each has an id, so an `EventSource` resumes by itself. */
export interface WatchEvents extends StreamEvents {
  /** Forget everything: a snapshot follows, as `changes`. Comes first, unless `since` could be honoured. */
  reset: Record<string, never>;
  changes: WatchChanges;
  /** The reader has caught up. */
  synced: { version: string };
}

export interface LogEvents extends StreamEvents {
  lines: { lines: string[] };
}

type In<Name extends keyof typeof requests> = z.infer<(typeof requests)[Name]>;
type At = '{cluster}/{namespace}/{name}';
type Under<Base extends string, Routes> = {
  [
    Key in keyof Routes as Key extends `${infer Method} ${infer Rest}` ? `${Method} ${Base}/${At}${Rest}` : never
  ]: Routes[Key];
};

interface SetRoutes {
  'GET ': { result: GameSet };
  'DELETE ': { query: In<'onSet'>; result: CommandResult<'deleteDedicated'> };
  'GET /events': { result: QueryResult<'events'> };
  'GET /revisions': { result: QueryResult<'revisions'> };
  'POST /scale': { body: In<'scale'>; result: CommandResult<'scale'> };
  'POST /pause': { body: In<'onSet'>; result: CommandResult<'pause'> };
  'POST /resume': { body: In<'onSet'>; result: CommandResult<'resume'> };
  'POST /rollback': { body: In<'rollBack'>; result: CommandResult<'rollBack'> };
  'POST /stop': { body: In<'onSet'>; result: CommandResult<'stop'> };
  'POST /start': { body: In<'onSet'>; result: CommandResult<'start'> };
}

interface ServerRoutes {
  'GET ': { result: Server };
  'PATCH ': { body: In<'updateServer'>; result: { changed: boolean } };
  'GET /why': { result: QueryResult<'why'> };
  'GET /details': { result: QueryResult<'details'> };
  'GET /events': { result: QueryResult<'events'> };
  'GET /backups': { result: QueryResult<'backups'> };
  /** With `follow`, `LogEvents`. */
  'GET /logs': { query: In<'logQuery'>; result: { lines: string[] } };
  'POST /restart': { body: In<'onServer'>; result: { changed: boolean } };
  'POST /backup': { body: In<'onServer'>; result: CommandResult<'backUp'> };
  'POST /restore': { body: In<'restore'>; result: CommandResult<'restore'> };
}

/** By method and path below `/api/v1`. A list in a query is joined with commas. */
export interface Api extends Under<'/sets', SetRoutes>, Under<'/servers', ServerRoutes> {
  /** 200 for anyone. */
  'GET /session': { result: Session };
  'POST /session': { body: In<'signIn'>; result: Session };
  'DELETE /session': { result: Session };
  'GET /clusters': { query: In<'clusterQuery'>; result: Page<Cluster> };
  'GET /clusters/{cluster}': { result: Cluster };
  'GET /sets': { query: In<'setQuery'>; result: Page<GameSet> };
  'GET /servers': { query: In<'serverQuery'>; result: Page<Server> };
  /** 200 whatever became of each server. Those whose error is `NeedsConfirmation` are untouched. */
  'PATCH /servers': { body: In<'updateServers'>; result: BulkResult };
  'POST /servers/restart': { body: In<'restartServers'>; result: BulkResult };
  'GET /templates': { query: In<'templateQuery'>; result: Page<Template> };
  'GET /templates/{cluster}/{namespace}/{name}': { result: Template };
  'POST /templates/{cluster}/{namespace}/{name}/servers': {
    body: In<'createDedicated'>;
    result: CommandResult<'createDedicated'>;
  };
  'POST /allocations': { body: In<'allocate'>; result: Allocated };
  'GET /history': { query: In<'historyQuery'>; result: History };
  'GET /watch': { query: In<'watchQuery'>; result: WatchEvents };
}
