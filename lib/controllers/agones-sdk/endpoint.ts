// What sidecars call. Every replica answers, since each write is conditional, so a failover delays no game.
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { TokenReview } from 'kubernetes-types/authentication/v1';
import { createHash, randomUUID } from 'node:crypto';
import type { RequestListener, ServerResponse } from 'node:http';
import * as z from 'zod';
import { hasSdk } from '../../api/agones-sdk/pod';
import {
  type Batch,
  type BatchResult,
  CODE_PATH,
  HEARTBEAT_MS,
  isDataCall,
  SDK_AUDIENCE,
  serverPath,
} from '../../api/agones-sdk/protocol';
import { GameServers } from '../../api/game-server';
import { keyOf } from '../../api/kubernetes/object';
import { TokenReviews } from '../../api/kubernetes/resources';
import { bearerTokenOf, createApp, type HttpEnv, readBody, requestListener } from '../../runtime/http/app';
import { hasCode } from '../../runtime/kube/error';
import { ReviewCache } from '../../runtime/kube/review-cache';
import { messageOf } from '../../runtime/log';
import type { Manager } from '../../runtime/manager';
import { parsedAs } from '../../support/json';
import type { SdkGames } from './games';
import { withCalls } from './policy/calls';

export interface SdkEndpointContext {
  readonly manager: Manager;
  readonly games: SdkGames;
  /** The sidecar's code, as an archive. */
  readonly readCode: () => Buffer;
  readonly isStandingDown: () => boolean;
}

const [text, number] = [z.string(), z.int()];
const call = <Name extends string, Shape extends z.ZodRawShape>(
  names: Name[],
  shape: Shape,
): z.ZodObject<{ call: z.ZodLiteral<Name>; sequence: z.ZodInt; time: z.ZodISODateTime } & Shape> =>
  z.object({ call: z.literal(names), sequence: number, time: z.iso.datetime(), ...shape });

const batchSchema: z.ZodType<Batch> = z.object({
  session: text.max(64),
  calls: z.array(
    z.discriminatedUnion('call', [
      call(['SetLabel', 'SetAnnotation'], { key: text, value: text }),
      call(['UpdateCounter'], { name: text, capacity: number.optional(), count: number.optional(), countDiff: number }),
      call(['UpdateList'], { name: text, capacity: number.optional(), values: z.array(text).optional() }),
      call(['AddListValue', 'RemoveListValue'], { name: text, value: text }),
      call(['SetPlayerCapacity'], { capacity: number }),
      call(['Ready'], { seen: text }),
      call(['Reserve'], { seen: text, seconds: number }),
      call(['Allocate'], {}),
      call(['Shutdown'], {}),
      call(['Unhealthy'], { gameStart: text }),
    ]),
  ),
});

const refusal = (status: HTTPException['status'], message: string): HTTPException =>
  new HTTPException(status, { message });
const BODY_LIMIT = {
  maxBytes: 2 * 2 ** 20,
  tooLarge: () => refusal(413, 'the batch is too large'),
  incomplete: () => refusal(400, 'the request was cut short'),
};
const MAX_WRITE_ATTEMPTS = 10;
/** A token names one pod for good, and each request checks that the pod still exists. */
const REVIEW_TTL_MS = 10 * 60_000;

export function sdkEndpoint(context: SdkEndpointContext): RequestListener {
  const { manager, games } = context;
  const reviews = new ReviewCache<{ key: string; uid: string } | undefined>(manager.clock, REVIEW_TTL_MS, 20_000);

  /** The server in the path, if the caller's token is bound to its present pod. */
  async function ownServer(c: Context<HttpEnv>): Promise<{ key: string; uid: string }> {
    const token = bearerTokenOf(c.env.incoming) ?? '';
    const caller =
      token &&
      (await reviews.get(createHash('sha256').update(token).digest('base64'), async () => {
        const spec = { token, audiences: [SDK_AUDIENCE] };
        return boundPodOf(await manager.kubeWithoutLease.create<TokenReview>(TokenReviews, { spec }));
      }));
    if (!caller) throw refusal(401, `send a token that is bound to a pod, for the audience ${SDK_AUDIENCE}`);
    const key = keyOf({ namespace: c.req.param('namespace'), name: c.req.param('name') ?? '' });
    const pod = games.pods.get(key);
    if (caller.key !== key || pod?.metadata.uid !== caller.uid || !hasSdk(pod))
      throw refusal(403, `the token is not that of the pod of ${key}`);
    if (context.isStandingDown()) throw refusal(503, 'the game manager stands down');
    return caller;
  }

  const app = createApp();
  const path = serverPath(':namespace', ':name');
  let code: Buffer | undefined;

  app.get(CODE_PATH, ({ env: { outgoing } }) => {
    code ??= context.readCode();
    outgoing.writeHead(200, { 'content-length': code.length }).end(code);
    return RESPONSE_ALREADY_SENT;
  });
  app.get(path, async (c) => {
    streamViews(await ownServer(c), c.env.outgoing, games);
    return RESPONSE_ALREADY_SENT;
  });
  app.post(path, async (c) => {
    const caller = await ownServer(c);
    const batch = parsedAs(batchSchema, (await readBody(c, BODY_LIMIT)).toString());
    if (!batch) throw refusal(400, 'the body is no batch of calls');
    return c.json(await applyBatch(caller, batch, context));
  });
  app.onError((error, c) => c.text(messageOf(error), error instanceof HTTPException ? error.status : 503));

  const listener = requestListener(app, () => new Response('', { status: 400 }));
  return (request, response) => void listener(request, response);
}

function boundPodOf({ status }: TokenReview): { key: string; uid: string } | undefined {
  const [, namespace] = /^system:serviceaccount:([^:]+):/.exec(status?.user?.username ?? '') ?? [];
  const [name, uid] = ['name', 'uid'].map(
    (part) => status?.user?.extra?.[`authentication.kubernetes.io/pod-${part}`]?.[0],
  );
  const isOurs = status?.authenticated && status.audiences?.includes(SDK_AUDIENCE);
  return isOurs && namespace && name && uid ? { key: keyOf({ namespace, name }), uid } : undefined;
}

function streamViews({ key, uid }: { key: string; uid: string }, response: ServerResponse, games: SdkGames): void {
  if (response.closed) return;
  let last = '';
  const send = (): void => {
    if (games.pods.get(key)?.metadata.uid !== uid) return void response.end();
    const game = games.get(key);
    const line = game && JSON.stringify(games.viewOf(game));
    if (!line || line === last || response.writableNeedDrain || response.writableEnded) return;
    last = line;
    response.write(`${line}\n`);
  };
  response.writeHead(200, { 'content-type': 'application/x-ndjson' }).flushHeaders();
  const heartbeat = setInterval(() => response.writableEnded || response.write('\n'), HEARTBEAT_MS);
  const stop = games.watch(key, send);
  response.on('drain', send).once('close', () => {
    clearInterval(heartbeat);
    stop();
  });
  send();
}

async function applyBatch(
  { key, uid }: { key: string; uid: string },
  batch: Batch,
  { manager, games }: SdkEndpointContext,
): Promise<BatchResult> {
  // The leader's client also updates its caches, which its allocator then need not wait for.
  const kube = manager.leading ? manager.kube : manager.kubeWithoutLease;
  let game = games.get(key);
  let { calls } = batch;
  let dropped: BatchResult['refused'] = [];
  for (let attempt = 1; game?.pod.metadata.uid === uid && attempt <= MAX_WRITE_ATTEMPTS; attempt++) {
    const { server, refused } = withCalls(game, { ...batch, calls }, { nowMs: manager.clock.now(), id: randomUUID() });
    try {
      const stored =
        server === game.server
          ? undefined
          : await kube.replace(GameServers, { metadata: server.metadata, spec: server.spec });
      // With no write to fail, only a read shows that the cache was current.
      if (stored || attempt > 1)
        return { view: games.viewOf({ ...game, server: stored ?? server }), refused: [...dropped, ...refused] };
    } catch (error) {
      // A label that an admission policy refuses must not hold back the calls behind it for good.
      if (hasCode(error, 400, 403, 413, 422) && calls.some(isDataCall)) {
        dropped = calls.filter(isDataCall).map(({ sequence }) => ({ sequence, message: messageOf(error) }));
        calls = calls.filter((one) => !isDataCall(one));
      } else if (!hasCode(error, 404, 409)) throw error;
    }
    const live = await kube.get(GameServers, game.server.metadata);
    game = live && games.get(key, live);
  }
  throw refusal(503, `${key} has no GameServer yet, or others keep changing it`);
}
