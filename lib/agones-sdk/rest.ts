// The SDK over REST, with the watch as a chunked reply or a WebSocket.
import { type DescMessage, type DescMethod, create, fromJson, type JsonValue, toJson } from '@bufbuild/protobuf';
import { Code, ConnectError } from '@connectrpc/connect';
import { createHash } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { isJsonObject, type JsonObject, parsedJson, unicodeEscaped } from '../support/json';
import { SDK as Alpha } from './alpha_pb';
import { SDK as Beta } from './beta_pb';
import { GameServerSchema, SDK } from './sdk_pb';
import { connectErrorOf, type SdkServices } from './services';

/** `requestOf` makes the request's JSON of the body and the path's parameter. */
type Route = readonly [
  verb: string,
  path: RegExp,
  method: DescMethod,
  requestOf?: (body: JsonObject, name: string) => JsonObject,
];

const withName = (body: JsonObject, name: string): JsonObject => ({ ...body, name });
const COUNTER = /^\/v1beta1\/counters\/([^/]+)$/;
const LIST = /^\/v1beta1\/lists\/([^/:]+)$/;
const WATCH = /^\/watch\/gameserver$/;

const ROUTES: readonly Route[] = [
  ['POST', /^\/ready$/, SDK.method.ready],
  ['POST', /^\/allocate$/, SDK.method.allocate],
  ['POST', /^\/shutdown$/, SDK.method.shutdown],
  ['POST', /^\/health$/, SDK.method.health],
  ['POST', /^\/reserve$/, SDK.method.reserve],
  ['GET', /^\/gameserver$/, SDK.method.getGameServer],
  ['GET', WATCH, SDK.method.watchGameServer],
  ['PUT', /^\/metadata\/label$/, SDK.method.setLabel],
  ['PUT', /^\/metadata\/annotation$/, SDK.method.setAnnotation],
  ['GET', COUNTER, Beta.method.getCounter, withName],
  ['PATCH', COUNTER, Beta.method.updateCounter, (body, name) => ({ counterUpdateRequest: { ...body, name } })],
  ['GET', LIST, Beta.method.getList, withName],
  ['PATCH', LIST, Beta.method.updateList, listUpdateOf],
  ['POST', /^\/v1beta1\/lists\/([^/]+):addValue$/, Beta.method.addListValue, withName],
  ['POST', /^\/v1beta1\/lists\/([^/]+):removeValue$/, Beta.method.removeListValue, withName],
  ['POST', /^\/alpha\/player\/connect$/, Alpha.method.playerConnect],
  ['POST', /^\/alpha\/player\/disconnect$/, Alpha.method.playerDisconnect],
  ['PUT', /^\/alpha\/player\/capacity$/, Alpha.method.setPlayerCapacity],
  ['GET', /^\/alpha\/player\/capacity$/, Alpha.method.getPlayerCapacity],
  ['GET', /^\/alpha\/player\/count$/, Alpha.method.getPlayerCount],
  ['GET', /^\/alpha\/player\/connected$/, Alpha.method.getConnectedPlayers],
  ['GET', /^\/alpha\/player\/connected\/([^/]+)$/, Alpha.method.isPlayerConnected, (_, playerID) => ({ playerID })],
];

const STATUS = new Map([
  [Code.InvalidArgument, 400],
  [Code.NotFound, 404],
  [Code.Unimplemented, 501],
]);
const MAX_BODY_BYTES = 2 ** 20;
const JSON_TYPE = { 'content-type': 'application/json' };

export function restServer(services: SdkServices): Server {
  // A game may hold a connection, or stream its pings in one request, for as long as it runs.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    serve(request, response, services).catch((error: unknown) => {
      const { code, rawMessage: message } = connectErrorOf(error);
      if (response.headersSent) return void response.destroy();
      reply(response, STATUS.get(code) ?? 500, { code, message, details: [] });
    });
  });
  return server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    const { upgrade: protocol, ...headers } = request.headers;
    if (WATCH.test(pathOf(request)) && protocol?.toLowerCase() === 'websocket')
      return void upgrade(request, socket, head, services);
    // Java's client offers HTTP/2 with each request. Node has stopped parsing, so it is given the request again.
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    socket.unshift(
      Buffer.concat([Buffer.from(`${request.method} ${request.url} HTTP/1.1\r\n${lines.join('')}\r\n`), head]),
    );
    server.emit('connection', socket);
  });
}

function pathOf({ url = '' }: IncomingMessage): string {
  return url.split('?')[0] ?? '';
}

async function serve(request: IncomingMessage, response: ServerResponse, services: SdkServices): Promise<void> {
  const path = pathOf(request);
  const routes = ROUTES.filter(([, pattern]) => pattern.test(path));
  const route = routes.find(([verb]) => verb === request.method);
  if (routes.length === 0) throw new ConnectError('Not Found', Code.NotFound);
  if (!route) throw new ConnectError('Method Not Allowed', Code.Unimplemented);
  const [, pattern, method, requestOf = (body) => body] = route;

  if (method === SDK.method.watchGameServer) {
    request.resume();
    response.writeHead(200, JSON_TYPE);
    return watch(services, response, (event, sent) => response.write(`${event}\n`, sent));
  }
  if (method === SDK.method.health) {
    let pinged = false;
    for await (const chunk of request) {
      if (!String(chunk).trim()) continue;
      pinged = true;
      services.ping();
    }
    if (!pinged) throw new ConnectError('send {} as the body', Code.InvalidArgument);
    return reply(response, 200, {});
  }

  if (Number(request.headers['content-length']) > MAX_BODY_BYTES)
    throw new ConnectError(`the body is over ${MAX_BODY_BYTES} bytes`, Code.InvalidArgument);
  const body = parsedJson((await text(request)).trim() || '{}');
  let message;
  try {
    if (!isJsonObject(body)) throw new Error('the body must be a JSON object');
    const json = requestOf(body, decodeURIComponent(pattern.exec(path)?.[1] ?? ''));
    message = fromJson(method.input, json as JsonValue, { ignoreUnknownFields: true });
  } catch (error) {
    throw ConnectError.from(error, Code.InvalidArgument);
  }
  const handle = services[method.localName as keyof SdkServices] as (request: unknown) => object | Promise<object>;
  reply(response, 200, jsonOf(method.output, await handle(message)));
}

/** The keys of the body are the mask. */
function listUpdateOf(body: JsonObject, name: string): JsonObject {
  const unknown = Object.keys(body).find((key) => !['name', 'capacity', 'values'].includes(key));
  if (unknown !== undefined) throw new Error(`a list has no field ${JSON.stringify(unknown)}`);
  return { list: { ...body, name }, updateMask: Object.keys(body).join(',') || null };
}

function jsonOf(schema: DescMessage, message: object): JsonValue {
  const json = toJson(schema, create(schema, message as JsonObject), {
    alwaysEmitImplicit: true,
    useProtoFieldName: true,
  });
  if (schema === GameServerSchema) (json as { status: JsonObject }).status.players ??= null;
  return json;
}

/** Unity decodes each chunk of a reply by itself, which would split a character of several bytes. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]+/g, unicodeEscaped);
}

function reply(response: ServerResponse, status: number, value: unknown): void {
  const body = asciiJson(value);
  response.writeHead(status, { ...JSON_TYPE, 'content-length': body.length }).end(body);
}

/** Sends each event once the last has left, until the connection closes. */
async function watch(
  services: SdkServices,
  connection: NodeJS.EventEmitter,
  send: (event: string, sent: () => void) => void,
): Promise<void> {
  const closed = new AbortController();
  connection.once('close', () => closed.abort());
  for await (const server of services.watchGameServer({}, closed))
    await new Promise<void>((sent) => send(asciiJson({ result: jsonOf(GameServerSchema, server) }), () => sent()));
}

async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, services: SdkServices): Promise<void> {
  const { WebSocketServer } = await import('ws');
  const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: 1024 });
  // Unreal adds a key of its own that is not Base64, and may send it beside that of its WebSocket library.
  const keys = request.headersDistinct['sec-websocket-key'] ?? [];
  const key = keys.find((one) => /^[A-Za-z0-9+/]{22}==$/.test(one)) ?? keys[0] ?? '';
  const accept = createHash('sha1').update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest('base64');
  Object.assign(request.headers, { 'sec-websocket-key': `${'A'.repeat(22)}==`, 'sec-websocket-version': '13' });
  delete request.headers['sec-websocket-protocol'];
  sockets.on('headers', (headers) => {
    headers[headers.findIndex((line) => line.startsWith('Sec-WebSocket-Accept'))] = `Sec-WebSocket-Accept: ${accept}`;
  });
  sockets.handleUpgrade(request, socket, head, (client) => {
    client.on('error', () => client.terminate());
    void watch(services, client, (event, sent) => client.send(event, sent));
  });
}
