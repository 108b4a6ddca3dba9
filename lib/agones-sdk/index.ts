// The Agones SDK server, which runs beside each game. It talks to a game manager, and never to the API server.
import type { Interceptor } from '@connectrpc/connect';
import { createServer } from 'node:http2';
import type { Server } from 'node:net';
import type { ServerView } from '../api/agones-sdk/protocol';
import type { Clock } from '../runtime/clock';
import { grpcHandler } from '../runtime/grpc/handler';
import type { Logger } from '../runtime/log';
import { SDK as Alpha } from './alpha_pb';
import { SDK as Beta } from './beta_pb';
import { HealthCheck } from './health';
import { type ManagerAddress, ManagerClient } from './manager-client';
import { restServer } from './rest';
import { SDK } from './sdk_pb';
import { followServer, ServerState } from './server-state';
import { connectErrorOf, SdkServices } from './services';

export interface SidecarOptions {
  readonly manager: ManagerAddress;
  readonly grpcPort: number;
  readonly httpPort: number;
  readonly clock: Clock;
  readonly log: Logger;
}

/** A game expects its address at its first call, but some networks give one only to a pod that is ready. */
const ADDRESS_TIMEOUT_MS = 10_000;

const withSdkCodes: Interceptor = (next) => (request) =>
  next(request).catch((error: unknown) => {
    throw connectErrorOf(error);
  });

/** Resolves once it listens. The game's container starts only then. */
export async function startSidecar(options: SidecarOptions): Promise<Pick<ServerState, 'flushed'>> {
  const { clock, log, grpcPort, httpPort } = options;
  const client = new ManagerClient(options.manager);
  const server = await new Promise<ServerState>((resolve) => {
    let state: ServerState | undefined;
    const receive = (view: ServerView): void => {
      if (!state) clock.after(ADDRESS_TIMEOUT_MS, () => state && resolve(state));
      state ??= new ServerState(view, { client, clock, log });
      state.receive(view);
      if (view.address) resolve(state);
    };
    void followServer(client, receive, options);
  });

  const health = new HealthCheck(server.view);
  const checkLater = (): void =>
    void clock.after(server.view.health.periodSeconds * 1000, () => {
      checkLater();
      const gameStart = health.check(server.view, clock.now());
      if (!gameStart) return;
      log.warn('The game has stopped calling Health');
      server.call({ call: 'Unhealthy', gameStart }).catch((error: unknown) => log.error('Cannot report it', { error }));
    });
  checkLater();

  const services = new SdkServices(server, () => health.ping(clock.now()));
  const grpc = grpcHandler(
    (router) => router.service(SDK, services).service(Beta, services).service(Alpha, services),
    [withSdkCodes],
  );
  // Clients differ in which address of localhost they try. The start-up probe waits for the last of these.
  for (const host of ['::1', '127.0.0.1']) {
    await listenOn(restServer(services), host, httpPort);
    await listenOn(createServer(grpc), host, grpcPort);
  }
  log.info('Listening', { grpcPort, httpPort });
  return server;
}

function listenOn(server: Server, host: string, port: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const lacksIpv6 = ({ code = '' }: NodeJS.ErrnoException): boolean =>
      host === '::1' && ['EADDRNOTAVAIL', 'EAFNOSUPPORT'].includes(code);
    server.on('error', (error) => (lacksIpv6(error) ? resolve() : reject(error))).listen({ host, port }, resolve);
  });
}
