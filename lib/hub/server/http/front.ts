import type { IncomingMessage, ServerResponse } from 'node:http';
import * as z from 'zod';
import type { Logger } from '../../../runtime/log';
import type { Metrics } from '../../../runtime/metrics';
import type { Asset } from '../../assets';
import type { Caller, Visit } from '../access/access';
import { sameSecret } from '../access/secrets';
import { demand } from '../agents/desk';
import type { Address } from '../contract';
import { LIMITS } from '../limits';
import { openApi } from '../routes/openapi';
import type { Call, Services } from '../routes/route';
import { type Operation, operationAt } from '../routes/table';
import { address } from '../schemas/requests';
import { readJson, sendJson } from './body';
import { addressOf, headerOf, protect } from './headers';
import { Idempotency } from './idempotency';
import { checked, queryValues } from './input';
import { sendAsset, sendFailurePage } from './pages';
import { Rejection } from './rejection';
import { Throttle } from './throttle';

export interface FrontOptions {
  readonly assets: ReadonlyMap<string, Asset>;
  readonly log: Logger;
  readonly metrics: Metrics;
  /** For each caller. Four seconds' worth may come at once. */
  readonly requestsPerSecond?: number | undefined;
  /** Proxies in front that add to X-Forwarded-For. @default 0 */
  readonly trustedProxies?: number | undefined;
}

/** What has been learnt of a request so far, for its log line, its metric and the form of its error. */
interface Progress {
  route: string;
  caller?: Caller | undefined;
}

const NOTHING = z.strictObject({});
const PATH = address.partial();

/** Takes each request through the same steps: origin, caller, rate, CSRF, role and input, and only then its route. */
export class Front {
  readonly attempts: Throttle;
  private readonly requests: Throttle;
  private readonly idempotency: Idempotency;
  private readonly count: (route: string, status: number) => void;
  private description: Asset | undefined;

  constructor(
    private readonly services: Services,
    private readonly options: FrontOptions,
  ) {
    const { requestsPerSecond: perSecond = LIMITS.requestsPerSecond, metrics } = options;
    this.requests = new Throttle('requests', { perSecond, burst: 4 * perSecond }, services.clock);
    this.attempts = new Throttle('attempts to sign in', LIMITS.attempts, services.clock);
    this.idempotency = new Idempotency(services.clock);
    const requests = metrics.counter({
      name: 'shardkit_hub_requests_total',
      help: 'HTTP requests that have ended.',
      labels: ['route', 'code'],
    });
    this.count = (route, code) => requests.inc({ route, code });
  }

  admit(request: IncomingMessage): void {
    this.services.access.admit(request);
  }

  addressOf(request: IncomingMessage): string {
    return addressOf(request, this.options.trustedProxies ?? 0);
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const progress: Progress = { route: 'other' };
    try {
      protect(response, this.services.access.https);
      this.admit(request);
      if (!request.url?.startsWith('/')) throw new Rejection('Invalid', 'the path must start with "/"');
      await this.dispatch({ request, response, url: new URL(`http://hub${request.url}`) }, progress);
    } catch (error) {
      this.refuse(request, response, error, progress);
    }
    this.count(progress.route, response.statusCode);
  }

  private async dispatch(visit: Visit, progress: Progress): Promise<void> {
    const { request, response, url } = visit;
    const step = request.method === 'GET' ? this.services.access.step(url) : undefined;
    if (step) {
      progress.route = 'login';
      this.attempts.take(this.addressOf(request));
      return step(visit);
    }
    const asset = request.method === 'GET' || request.method === 'HEAD' ? this.assetAt(url.pathname) : undefined;
    if (asset) {
      progress.route = 'asset';
      this.requests.take(this.addressOf(request));
      return sendAsset(visit, asset);
    }

    const caller = (progress.caller = this.identify(request));
    this.requests.take(caller?.id ?? this.addressOf(request));
    const operation = operationAt(request.method, url.pathname, (methods) => response.setHeader('allow', methods));
    progress.route = operation.route.id;
    if (operation.route.id === 'signIn') this.attempts.take(this.addressOf(request));
    else if (caller && request.method !== 'GET') checkCsrf(request, caller);
    const result = await this.call(operation, caller, visit);
    if (result !== undefined) sendJson(response, operation.route.status ?? 200, result);
  }

  private assetAt(path: string): Asset | undefined {
    if (path !== '/openapi.json') return this.options.assets.get(path);
    this.description ??= {
      contentType: 'application/json',
      body: Buffer.from(JSON.stringify(openApi())),
      immutable: false,
    };
    return this.description;
  }

  /** Only wrong tokens count against an address, so that a neighbour's mistakes never lock out a right one. */
  private identify(request: IncomingMessage): Caller | undefined {
    try {
      return this.services.access.identify(request);
    } catch (error) {
      this.attempts.take(this.addressOf(request));
      throw error;
    }
  }

  private async call(
    { method, pattern, route }: Operation,
    caller: Caller | undefined,
    visit: Visit,
  ): Promise<unknown> {
    const { request, response, url } = visit;
    if (route.role !== 'anyone') checkKnown(caller);
    const at = checked('path', PATH, { ...pattern.exec(url.pathname)?.groups }) as Address;
    if (route.role !== 'anyone') demand(caller!, route.role, 'namespace' in at ? at : undefined);
    const query = checked('query', route.query ?? NOTHING, queryValues(url.searchParams, route.query?.shape ?? {}));
    const mostBytes = route.role === 'anyone' ? LIMITS.signInBodyBytes : LIMITS.bodyBytes;
    const body = method === 'GET' ? {} : checked('body', route.body ?? NOTHING, await readJson(request, mostBytes));
    // The body may have taken its time.
    if (caller?.ended.aborted) checkKnown(undefined);

    const left = new AbortController();
    response.on('close', () => response.writableFinished || left.abort());
    const call = { ...this.services, ...visit, caller, at, query, body, signal: left.signal } as Call;
    const key = method === 'GET' || route.role === 'anyone' ? undefined : headerOf(request, 'idempotency-key');
    if (key === undefined) return route.handle(call);
    const { answer, replayed } = this.idempotency.once(call.caller.id, key, [route.id, at, query, body], async () =>
      route.handle(call),
    );
    if (replayed) response.setHeader('idempotency-replayed', 'true');
    return answer;
  }

  private refuse(
    request: IncomingMessage,
    response: ServerResponse,
    error: unknown,
    { route, caller }: Progress,
  ): void {
    const { log } = this.options;
    const known = error instanceof Rejection;
    if (!known) log.error('Cannot answer a request', { route, error });
    if (response.headersSent) return void response.destroy();
    const rejection = known ? error : new Rejection('Internal', 'the hub failed; its log says why');
    if (rejection.code === 'Forbidden' && caller) log.warn('Refused', { actor: caller.id, route, error });
    if (rejection.code === 'RateLimited') response.setHeader('retry-after', '1');
    if (rejection.code === 'Unauthenticated') response.setHeader('www-authenticate', 'Bearer');
    if (route === 'login' && request.headers.accept?.includes('text/html')) sendFailurePage(response, rejection);
    else sendJson(response, rejection.status, rejection);
  }
}

function checkKnown(caller: Caller | undefined): void {
  if (!caller) throw new Rejection('Unauthenticated', 'sign in, or send "Authorization: Bearer TOKEN"');
  if (caller.permissions.scopes.length > 0) return;
  throw new Rejection('Forbidden', `${caller.id} has no role at this hub; ask for one in the hub's roles`);
}

function checkCsrf(request: IncomingMessage, { kind, session }: Caller): void {
  if (!session || sameSecret(headerOf(request, 'x-csrf-token') ?? '', session.csrfToken)) return;
  const remedy = kind === 'local' ? 'open the link that was printed' : 'send the csrfToken of GET /api/v1/session';
  throw new Rejection('Forbidden', `X-CSRF-Token: is missing or wrong; ${remedy}`);
}
