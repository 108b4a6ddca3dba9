import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export const digestOf = (data: Buffer | string) => `sha256:${createHash('sha256').update(data).digest('hex')}`;

export interface Seen {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingMessage['headers'];
  readonly body: Buffer;
}

export interface Answer {
  readonly status: number;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: Buffer | string;
}

/**
 * A registry in memory, on loopback, for what a real one will not do on demand: redirect, fail, or send wrong content.
 * All its repositories share one store.
 */
export class FakeRegistry {
  readonly seen: Seen[] = [];
  readonly blobs = new Map<string, Buffer>();
  /** By tag and by digest. */
  readonly manifests = new Map<string, Buffer>();
  /** Returns a response that replaces the registry's own, or nothing for the normal one. */
  intercept: (request: Seen) => Answer | 'hang up' | undefined = () => undefined;

  private readonly server = createServer(async (message, response) => {
    const body = await buffer(message).catch(() => undefined);
    if (!body) return;
    const request = {
      method: message.method!,
      url: new URL(message.url!, this.origin),
      headers: message.headers,
      body,
    };
    this.seen.push(request);
    const answer = this.intercept(request) ?? this.answer(request);
    if (answer === 'hang up') message.socket.destroy();
    else response.writeHead(answer.status, answer.headers).end(answer.body);
  });

  get host() {
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get origin() {
    return `http://${this.host}`;
  }

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  addBlob(mediaType: string, content: string) {
    this.blobs.set(digestOf(content), Buffer.from(content));
    return { mediaType, digest: digestOf(content), size: Buffer.byteLength(content) };
  }

  addManifest(manifest: { mediaType: string; [field: string]: unknown }, tag?: string) {
    const data = Buffer.from(JSON.stringify({ schemaVersion: 2, ...manifest }));
    for (const version of [digestOf(data), ...(tag ? [tag] : [])]) this.manifests.set(version, data);
    return { mediaType: manifest.mediaType, digest: digestOf(data), size: data.length };
  }

  /** A one-layer image in Docker's format. */
  addImage(platform: { os: string; architecture: string; variant?: string }, tag?: string) {
    const layer = this.addBlob('application/vnd.docker.image.rootfs.diff.tar.gzip', JSON.stringify(platform));
    const rootfs = { type: 'layers', diff_ids: [layer.digest] };
    const settings = { ...platform, config: { Env: ['PATH=/bin'] }, rootfs, history: [{ created_by: 'base' }] };
    const config = this.addBlob('application/vnd.docker.container.image.v1+json', JSON.stringify(settings));
    const mediaType = 'application/vnd.docker.distribution.manifest.v2+json';
    return { ...this.addManifest({ mediaType, config, layers: [layer] }, tag), platform };
  }

  json(version: string) {
    return JSON.parse(String(this.manifests.get(version) ?? this.blobs.get(version)));
  }

  answer({ method, url, body }: Seen): Answer {
    const [, kind, version = ''] = /\/(manifests|blobs)\/(.*)$/.exec(url.pathname) ?? [];
    if (method === 'POST') return { status: 202, headers: { location: `${url.pathname}1?state=a%2Bb%20c` } };
    if (method === 'PUT' && kind === 'blobs') {
      if (url.searchParams.get('digest') !== digestOf(body)) return { status: 400 };
      this.blobs.set(digestOf(body), body);
      return { status: 201 };
    }
    if (method === 'PUT') {
      this.manifests.set(version, body).set(digestOf(body), body);
      return { status: 201 };
    }
    const data = (kind === 'blobs' ? this.blobs : this.manifests).get(version);
    return data ? { status: 200, headers: { 'docker-content-digest': digestOf(data) }, body: data } : { status: 404 };
  }
}
