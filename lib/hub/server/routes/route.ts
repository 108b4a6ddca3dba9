import type * as z from 'zod';
import type { Clock } from '../../../runtime/clock';
import type { Role } from '../../protocol';
import type { Access, Caller } from '../access/access';
import type { Allocations } from '../agents/allocations';
import type { Desk } from '../agents/desk';
import type { Address, Api } from '../contract';
import type { Fleet } from '../fleet/fleet';
import type { Lists } from '../fleet/lists';
import type { PlayerHistory } from '../fleet/player-history';
import type { HubContext } from '../http/context';
import type { Streams } from '../http/event-stream';

export const API_BASE = '/api/v1';

/** The parts of the hub that routes use. */
export interface Services {
  readonly access: Access;
  readonly allocations: Allocations;
  readonly clock: Clock;
  readonly desk: Desk;
  readonly fleet: Fleet;
  readonly history: PlayerHistory;
  readonly lists: Lists;
  readonly streams: Streams;
}

interface Shape {
  readonly query?: unknown;
  readonly body?: unknown;
  readonly result: unknown;
}

/** A request whose caller, role and input have been checked. */
export interface Call<S extends Shape = Shape, Who = Caller> extends Services {
  readonly http: HubContext;
  readonly caller: Who;
  /** As far as the path names it. */
  readonly at: Address;
  readonly query: S['query'];
  readonly body: S['body'];
}

interface Described<S extends Shape> {
  /** OpenAPI's operationId. */
  readonly id: string;
  readonly summary: string;
  readonly query?: z.ZodType<S['query']> & { readonly shape: Record<string, z.ZodType> };
  readonly body?: z.ZodType<S['body']>;
  /** Absent where the answer is always a stream. */
  readonly result?: z.ZodType<S['result']>;
  /** @default 200 */
  readonly status?: 201 | 202;
  /** The server-sent events that it may answer with. */
  readonly events?: Readonly<Record<string, z.ZodType>>;
}

/** The value to send as JSON, or the `Response` of an event stream. */
type Answer<S extends Shape> = S['result'] | Response | Promise<S['result']>;

export interface GuardedRoute<S extends Shape = Shape> extends Described<S> {
  /** Needed in the namespace of the path. Without one in the path, it is checked for each item. */
  readonly role: Role;
  handle(call: Call<S>): Answer<S>;
}

export interface OpenRoute<S extends Shape = Shape> extends Described<S> {
  readonly role: 'anyone';
  handle(call: Call<S, Caller | undefined>): Answer<S>;
}

export type Route = GuardedRoute | OpenRoute;

/** Exactly the routes of the contract whose paths begin so. */
export type Routes<Start extends string> = {
  readonly [Key in Extract<keyof Api, `${string} /${Start}${string}`>]: Key extends `${string} /session`
    ? OpenRoute<Api[Key]>
    : GuardedRoute<Api[Key]>;
};
