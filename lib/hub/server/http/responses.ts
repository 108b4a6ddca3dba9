import type { Context, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { gzipSync } from 'node:zlib';
import type { Asset } from '../../assets';
import type { HttpError } from './http-error';

const [SELF, NONE] = [["'self'"], ["'none'"]];

/** The headers of every response. A handler may override `Cache-Control`. */
export function securityHeaders(https: boolean): MiddlewareHandler {
  const secure = secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      imgSrc: SELF,
      fontSrc: SELF,
      connectSrc: SELF,
      baseUri: NONE,
      formAction: NONE,
      frameAncestors: NONE,
    },
    permissionsPolicy: { camera: [], geolocation: [], microphone: [] },
    referrerPolicy: 'same-origin',
    strictTransportSecurity: https && 'max-age=31536000',
    xFrameOptions: 'DENY',
    originAgentCluster: false,
    xDnsPrefetchControl: false,
    xDownloadOptions: false,
    xPermittedCrossDomainPolicies: false,
    xXssProtection: false,
  });
  return (c, next) => {
    c.header('cache-control', 'no-store');
    return secure(c, next);
  };
}

/** Unlike `c.json`, ends the body with a newline, for readers in a terminal. */
export function jsonResponse(c: Context, status: ContentfulStatusCode, value: unknown): Response {
  return c.body(`${JSON.stringify(value)}\n`, status, { 'content-type': 'application/json' });
}

/** Each asset is compressed once. hono's `compress` would do it for every request. */
const compressed = new WeakMap<Asset, Asset['body']>();

export function assetResponse(c: Context, asset: Asset): Response {
  let { body } = asset;
  if (/\bgzip\b(?!;q=0(\.0*)?(,|$))/.test(c.req.header('accept-encoding') ?? '')) {
    body = compressed.get(asset) ?? gzipSync(body);
    compressed.set(asset, body);
    c.header('content-encoding', 'gzip');
  }
  return c.body(body, 200, {
    'content-type': asset.contentType,
    'content-length': String(body.length),
    'cache-control': asset.immutable ? 'public, max-age=31536000, immutable' : 'no-cache',
    vary: 'accept-encoding',
  });
}

/** For a browser whose sign-in failed. It has not loaded the dashboard, which would otherwise show the error. */
export function signInErrorPage(c: Context, { status, message }: HttpError): Response {
  const text = message.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  const page = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Not signed in</title>
<main><h1>Not signed in</h1><p>${text}</p><p><a href="/">Back to the dashboard</a></p></main>
</html>
`;
  return c.body(page, status, { 'content-type': 'text/html; charset=utf-8' });
}
