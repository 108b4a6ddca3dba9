import type { ServerResponse } from 'node:http';
import { gzipSync } from 'node:zlib';
import type { Asset } from '../../assets';
import type { Visit } from '../access/access';
import type { Rejection } from './rejection';

const compressed = new WeakMap<Asset, Buffer>();

export function sendAsset({ request, response }: Visit, asset: Asset): void {
  let { body } = asset;
  if (/\bgzip\b(?!;q=0(\.0*)?(,|$))/.test(request.headers['accept-encoding'] ?? '')) {
    body = compressed.get(asset) ?? gzipSync(body);
    compressed.set(asset, body);
    response.setHeader('content-encoding', 'gzip');
  }
  response.writeHead(200, {
    'content-type': asset.contentType,
    'content-length': body.length,
    'cache-control': asset.immutable ? 'public, max-age=31536000, immutable' : 'no-cache',
    vary: 'accept-encoding',
  });
  response.end(body);
}

/** For a browser that was on its way in, and has no dashboard yet to show the error. */
export function sendFailurePage(response: ServerResponse, { status, message }: Rejection): void {
  const text = message.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  response.writeHead(status, { 'content-type': 'text/html; charset=utf-8' }).end(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Not signed in</title>
<main><h1>Not signed in</h1><p>${text}</p><p><a href="/">Back to the dashboard</a></p></main>
</html>
`);
}
