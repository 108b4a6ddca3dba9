import { images } from './cluster-facts';
import type { TestNamespace } from './namespace';
import { startPodWebhook } from './pod-admission';

export const INJECTED = { 'example.com/inject': 'true' };

const PROXY = {
  name: 'proxy',
  image: images.busybox2,
  command: ['sh', '-c', 'echo the proxy; trap exit TERM; sleep infinity & wait'],
  ports: [{ name: 'proxy', containerPort: 4143 }],
  securityContext: { runAsUser: 2102 },
};

/** Puts a proxy first in the scope's pods with the `INJECTED` labels, as a mesh does. */
export const startInjector = (scope: TestNamespace) =>
  startPodWebhook(scope, ({ metadata, spec }) => {
    if (metadata.labels?.['example.com/inject']) spec.containers.unshift(PROXY);
  });
