import type { IncomingMessage, ServerResponse } from 'node:http';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const ALWAYS = Object.entries({
  'cache-control': 'no-store',
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'permissions-policy': 'camera=(), geolocation=(), microphone=()',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
});

export function protect(response: ServerResponse, https: boolean): void {
  for (const [name, value] of ALWAYS) response.setHeader(name, value);
  if (https) response.setHeader('strict-transport-security', 'max-age=31536000');
}

export function headerOf(request: IncomingMessage, name: string): string | undefined {
  const value = request.headers[name];
  return Array.isArray(value) ? value.join(', ') : value;
}

export function bearerOf(request: IncomingMessage): string | undefined {
  const { authorization } = request.headers;
  return authorization === undefined ? undefined : (/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '');
}

/** Each proxy appends the address that called it, so only the last entries are not the client's own words. */
export function addressOf(request: IncomingMessage, trustedProxies: number): string {
  const forwarded = trustedProxies > 0 ? headerOf(request, 'x-forwarded-for')?.split(',') : undefined;
  return forwarded?.at(-trustedProxies)?.trim().slice(0, 64) || (request.socket.remoteAddress ?? '');
}

/** A cookie that scripts cannot read. Its values must need no escaping. */
export class Cookie {
  constructor(
    private readonly name: string,
    private readonly attributes: string,
  ) {}

  read(request: IncomingMessage): string | undefined {
    const pairs = request.headers.cookie?.split(';').map((pair) => pair.trim());
    return pairs?.find((pair) => pair.startsWith(`${this.name}=`))?.slice(this.name.length + 1);
  }

  set(response: ServerResponse, value: string, lifeSeconds?: number): void {
    const life = lifeSeconds === undefined ? '' : `; Max-Age=${lifeSeconds}`;
    response.appendHeader('set-cookie', `${this.name}=${value}; HttpOnly; ${this.attributes}${life}`);
  }

  clear(response: ServerResponse): void {
    this.set(response, '', 0);
  }
}
