import type { Address } from '../game-server';
import { joinHostPort } from '../kubernetes/names';

/** `host:port` of the first public port. Of an `endPoint` that lists `host/line` pairs, the first host counts. */
export function firstAddress([first]: readonly Address[]): string | undefined {
  const host = first?.ip || first?.endPoint?.split(/[,/]/)[0];
  if (!host) return undefined;
  const port = first?.ports?.[0];
  // A port named by a path is the backend's: players reach the host on the ingress's own port.
  return port?.name.startsWith('/') ? `${host}${port.name}` : joinHostPort(host, port?.port);
}
