import { createHash } from 'node:crypto';
import { type Content, type Descriptor, digestOf, MediaType } from '../oci';
import { DIGEST, type Reference } from '../../support/image-reference';
import type { Environment } from './credentials';
import { bodyOf, collect, locationOf, MAX_DOCUMENT_BYTES, type Request, type Response, retrying } from './http';
import { Session } from './session';

const ACCEPT_MANIFESTS = {
  accept: [MediaType.index, MediaType.manifest, MediaType.dockerIndex, MediaType.dockerManifest].join(', '),
};

export interface Access {
  readonly push?: boolean;
  /** A repository of the same registry whose blobs may be linked rather than sent. */
  readonly mountFrom?: string | undefined;
}

/** One repository of a registry, as the OCI distribution spec describes it. */
export class Repository {
  private readonly session: Session;
  private readonly name: string;
  private readonly path: string;

  constructor({ registry, path }: Reference, env: Environment, { push, mountFrom }: Access = {}) {
    const scopes = [`repository:${path}:${push ? 'pull,push' : 'pull'}`];
    if (mountFrom) scopes.push(`repository:${mountFrom}:pull`);
    this.session = new Session(registry, scopes, env);
    this.name = `${registry}/${path}`;
    this.path = path;
  }

  /** `version` is a tag or a digest. */
  manifest(version: string): Promise<Buffer> {
    const pinned = DIGEST.test(version);
    return retrying(async () => {
      const response = await this.send('GET', `manifests/${version}`, { headers: ACCEPT_MANIFESTS });
      if (response.status !== 200) {
        const remedy = response.status === 404 ? 'check the name and tag' : undefined;
        throw await this.session.refusal(response, `read ${this.name}${pinned ? '@' : ':'}${version}`, remedy);
      }
      const data = await collect(bodyOf(response, MAX_DOCUMENT_BYTES));
      if (pinned && digestOf(data) !== version) throw this.corrupt(version);
      return data;
    });
  }

  /** The last piece is held back until the digest is checked, so nobody receives the whole of a wrong blob. */
  async *blob({ digest, size }: Descriptor): AsyncGenerator<Buffer> {
    const response = await retrying(async () => {
      const answer = await this.send('GET', `blobs/${digest}`);
      if (answer.status !== 200) throw await this.session.refusal(answer, `read ${this.name}@${digest}`);
      return answer;
    });
    const hash = createHash('sha256');
    let held: Buffer | undefined;
    let bytes = 0;
    for await (const piece of bodyOf(response, size)) {
      if (held) yield held;
      hash.update((held = piece));
      bytes += piece.length;
    }
    if (bytes !== size || `sha256:${hash.digest('hex')}` !== digest) throw this.corrupt(digest);
    if (held) yield held;
  }

  async smallBlob(blob: Descriptor): Promise<Buffer> {
    if (blob.size > MAX_DOCUMENT_BYTES) throw new Error(`${this.name}@${blob.digest} is too large for a configuration`);
    return collect(this.blob(blob));
  }

  /** Makes sure that the repository holds a blob, by the cheapest means, and says which that was. */
  ensureBlob(blob: Content, mountFrom?: string): Promise<'present' | 'mounted' | 'copied'> {
    return retrying(async () => {
      const found = await this.send('HEAD', `blobs/${blob.digest}`);
      found.message.resume();
      if (found.status === 200) return 'present';

      let upload: Response | undefined;
      if (mountFrom) {
        upload = await this.send(
          'POST',
          `blobs/uploads/?${new URLSearchParams({ mount: blob.digest, from: mountFrom })}`,
        );
        upload.message.resume();
        if (upload.status === 201) return 'mounted';
      }
      // A registry that will not mount should open an upload instead, but some just refuse.
      if (upload?.status !== 202) upload = await this.expect(202, await this.send('POST', 'blobs/uploads/'));

      // The query may be signed, so it is added to and not written anew.
      const url = locationOf(upload);
      url.search += `${url.search ? '&' : ''}digest=${encodeURIComponent(blob.digest)}`;
      const body = { ...blob, mediaType: 'application/octet-stream' };
      await this.expect(201, await this.session.send({ method: 'PUT', url, body }));
      return 'copied';
    });
  }

  /** Writes nothing if `version` already names this manifest, since a registry with immutable tags would refuse. */
  ensureManifest(version: string, manifest: Content): Promise<void> {
    return retrying(async () => {
      const { status, message } = await this.send('HEAD', `manifests/${version}`, { headers: ACCEPT_MANIFESTS });
      message.resume();
      if (status === 200 && message.headers['docker-content-digest'] === manifest.digest) return;
      await this.expect(201, await this.send('PUT', `manifests/${version}`, { body: manifest }));
    });
  }

  private async send(method: Request['method'], path: string, rest: Partial<Request> = {}): Promise<Response> {
    return this.session.send({ ...rest, method, url: await this.session.url(`${this.path}/${path}`) });
  }

  private async expect(status: number, response: Response): Promise<Response> {
    if (response.status !== status) {
      const remedy = response.status === 404 ? 'some registries need the repository to be created first' : undefined;
      throw await this.session.refusal(response, `push to ${this.name}`, remedy);
    }
    response.message.resume();
    return response;
  }

  private corrupt(digest: string): Error {
    return new Error(`what ${this.name} sent as ${digest} does not have that digest; try again, or use another mirror`);
  }
}
