import * as z from 'zod';
import { text } from '../schema/fields';
import { AGE, type Custom, type Kind } from '../schema/kind';

const spec = z
  .strictObject({
    balancer: text.describe('The load balancer, by its id, address or name.'),
    port: z.int().min(1).max(65535).describe('The port on it.'),
    namespace: text.describe('The namespace of the server.'),
    server: text.describe('The server that holds the port.'),
    slot: text.describe("The server's port that it leads to, such as 7777/UDP."),
  })
  .describe('Who holds which port.');

const status = z.strictObject({}).describe('Empty: a claim holds for as long as it exists.');

export type PortClaim = Custom<z.infer<typeof spec>, z.infer<typeof status>>;

export const PortClaims: Kind<PortClaim> = {
  group: 'shardkit.dev',
  version: 'v1alpha1',
  kind: 'PortClaim',
  plural: 'portclaims',
  namespaced: false,
  description:
    'One port of a load balancer, held for one game server. Its name comes from the load balancer and the port, ' +
    'so the API server refuses a second. The game manager makes and removes it.',
  spec,
  status,
  columns: [
    { name: 'BALANCER', type: 'string', jsonPath: '.spec.balancer' },
    { name: 'PORT', type: 'integer', jsonPath: '.spec.port' },
    { name: 'NAMESPACE', type: 'string', jsonPath: '.spec.namespace' },
    { name: 'SERVER', type: 'string', jsonPath: '.spec.server' },
    { name: 'TARGET', type: 'string', jsonPath: '.spec.slot' },
    AGE,
  ],
};
