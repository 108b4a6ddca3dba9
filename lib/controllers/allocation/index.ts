import type { RequestListener } from 'node:http';
import { createServer } from 'node:https';
import { ALLOCATOR } from '../../api/allocation';
import { joinHostPort } from '../../api/kubernetes/names';
import { lazyListener, listen, type ListenAddress } from '../../runtime/listener';
import type { Manager } from '../../runtime/manager';
import { rotateCertificate } from '../../runtime/webhook/certificate-rotation';
import type { ServingCertificate } from '../../runtime/webhook/renewal';
import { Allocator, type DemandSink } from './allocator';
import { AllocationAuthorizer } from './authorizer';
import { ConfigMapPublisher } from './config-map-publisher';
import type { EndpointContext } from './endpoint';
import { registerAllocationExpiry } from './expiry';
import { forwarder } from './forwarding';

export { Allocator, type DemandSink } from './allocator';
export { keepDrainingNode } from './cache';

export interface AllocationOptions {
  /** Where to listen. Undefined turns the endpoint off. */
  readonly address: ListenAddress | undefined;
  /** The host at which other replicas reach this one. */
  readonly ownHost: string;
  readonly demand: DemandSink;
  /** Answers the sidecars of the Agones SDK, which share the port and its certificate. */
  readonly sdkEndpoint: RequestListener;
}

export interface Allocations {
  /** Whether other controllers should delay their writes for this server. */
  readonly isAllocating: (serverKey: string) => boolean;
}

/** A mounted ConfigMap takes a minute or two to show a renewed certificate. */
const TRUST_DELAY_MS = 10 * 60_000;

export function registerAllocation(
  manager: Manager,
  { address, ownHost, demand, sdkEndpoint }: AllocationOptions,
): Allocations {
  registerAllocationExpiry(manager);
  if (!address) return { isAllocating: () => false };
  const { clock, metrics, ownNamespace, kubeWithoutLease } = manager;
  const log = manager.log.child({ logger: 'allocator' });
  const allocator = new Allocator(manager, demand);
  const publisher = new ConfigMapPublisher(manager);
  const servername = `${ALLOCATOR.service}.${ownNamespace}.svc`;
  let [served, ca] = ['', ''];
  let tookOver: Promise<void> | undefined;

  const duration = metrics.histogram({
    name: 'shardkit_allocation_seconds',
    help: 'Time that a request for a server took, by result: Allocated, or the reason of its refusal.',
    labels: ['result'],
  });
  const context: EndpointContext = {
    allocator,
    access: new AllocationAuthorizer(kubeWithoutLease, clock),
    log,
    leading: () => {
      if (!manager.leading) return undefined;
      if (!tookOver) {
        tookOver = allocator.takeOver();
        // After a failure, the next request tries again.
        tookOver.catch(() => {
          tookOver = undefined;
        });
      }
      return tookOver;
    },
    forward: forwarder(() => (publisher.leader ? { address: publisher.leader, servername, ca } : undefined)),
    observe: (result, seconds) => duration.observe({ result }, seconds),
  };
  const endpoint = lazyListener(async () => (await import('./endpoint.js')).endpoint(context));
  const server = createServer({ keepAliveTimeout: 120_000, requestTimeout: 30_000 }, (request, response) =>
    (request.url?.startsWith('/v1/sdk/') ? sdkEndpoint : endpoint)(request, response),
  );

  manager.whileRunning(async (signal) => {
    const port = await listen(server, 'allocator', address, log);
    const host = address.host ?? ownHost;
    let cancel = (): void => {};
    const serve = ({ cert, key, bundle }: ServingCertificate): void => {
      if (bundle === ca) return;
      ca = bundle;
      publisher.publish(ca, joinHostPort(host, port));
      const use = (): void => {
        served = cert;
        server.setSecureContext({ cert, key });
      };
      cancel();
      if (served && bundle.includes(served)) cancel = clock.after(TRUST_DELAY_MS, use);
      else use();
    };
    const options = { secret: { namespace: ownNamespace, name: ALLOCATOR.secret }, dnsName: servername };
    await rotateCertificate(
      options,
      { serving: false, serve, trusted: () => {} },
      { kube: kubeWithoutLease, log, clock },
      signal,
    );
    cancel();
  });
  return { isAllocating: (key) => allocator.isBusyWith(key) };
}
