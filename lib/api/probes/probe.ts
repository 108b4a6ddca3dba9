import * as z from 'zod';
import { count, defaulted, int64, intOrString, optional, text } from '../schema/fields';

const port = intOrString.describe('Number or name of the container port.');
const host = optional(text, 'Not allowed: a probe talks to its own pod.');

/** The fields of a Kubernetes probe. */
export const probeFields = {
  exec: optional(
    z.strictObject({ command: optional(z.array(text), 'The program and its arguments. No shell is involved.') }),
    'Runs a command in the container. Exit code 0 is success.',
  ),
  httpGet: optional(
    z.strictObject({
      port,
      host,
      path: optional(text, 'Path to request.'),
      scheme: optional(text, 'HTTP (default) or HTTPS.'),
      httpHeaders: optional(
        z.array(z.strictObject({ name: text.describe('Header name.'), value: text.describe('Header value.') })),
        'Headers to send.',
      ),
    }),
    'Requests a path. A status from 200 to 399 is success.',
  ),
  tcpSocket: optional(z.strictObject({ port, host }), 'Opens a connection.'),
  grpc: optional(
    z.strictObject({ port: count.describe('Port number.'), service: defaulted(text, '', 'Service to ask about.') }),
    'Not supported.',
  ),
  initialDelaySeconds: optional(count, 'Wait after the container starts.'),
  timeoutSeconds: optional(count, 'Limit for one attempt.'),
  periodSeconds: optional(count, 'Time between attempts.'),
  successThreshold: optional(count, 'Successes in a row that make the verdict a success.'),
  failureThreshold: optional(count, 'Failures in a row that make the verdict a failure.'),
  terminationGracePeriodSeconds: optional(int64, 'Accepted and ignored.'),
};

export const probe = z.strictObject(probeFields);
export type Probe = z.infer<typeof probe>;
export type HttpGet = NonNullable<Probe['httpGet']>;
