import type { Context } from 'hono';
import { getCookie } from 'hono/cookie';
import type { HttpEnv } from '../../../runtime/http/app';

export interface HubVariables {
  /** The `route` label of the request's metric and log lines: an operation id, `login`, `asset` or `other`. */
  route: string;
}

export type HubContext = Context<HttpEnv<HubVariables>>;

/** An HttpOnly cookie. Its values must need no escaping. */
export class Cookie {
  constructor(
    private readonly name: string,
    private readonly attributes: string,
  ) {}

  read(c: HubContext): string | undefined {
    return getCookie(c, this.name);
  }

  /** Does not use hono's `setCookie`, which throws for a lifetime over 400 days. `sessionSeconds` has no such limit. */
  set(c: HubContext, value: string, lifeSeconds?: number): void {
    const maxAge = lifeSeconds === undefined ? '' : `; Max-Age=${lifeSeconds}`;
    c.header('set-cookie', `${this.name}=${value}; HttpOnly; ${this.attributes}${maxAge}`, { append: true });
  }

  clear(c: HubContext): void {
    this.set(c, '', 0);
  }
}
