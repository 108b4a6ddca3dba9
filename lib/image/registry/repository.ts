import { createHash } from 'node:crypto';
import { DIGEST, type ImageReference } from '../../support/image-reference';
import { digestOf, MediaType, type OciContent, type OciDescriptor } from '../oci';
import type { DockerEnvironment } from './credentials';
import {
  bodyOf,
  collect,
  locationOf,
  MAX_DOCUMENT_BYTES,
  type RegistryRequest,
  type RegistryResponse,
  withRetries,
} from './http';
import { RegistrySession } from './session';

const ACCEPT_MANIFESTS = {
  accept: [MediaType.index, MediaType.manifest, MediaType.dockerIndex, MediaType.dockerManifest].join(', '),
};

export interface RepositoryAccess {
  readonly push?: boolean;
  /** A repository of the same registry whose blobs may be mounted rather than uploaded. */
  readonly mountFrom?: string | undefined;
}

/** One repository of a registry, as the OCI distribution spec describes it. */
export class RegistryRepository {
  private readonly session: RegistrySession;
  private readonly name: string;
  private readonly path: string;

  constructor({ registry, path }: ImageReference, env: DockerEnvironment, { push, mountFrom }: RepositoryAccess = {}) {
    const scopes = [`repository:${path}:${push ? 'pull,push' : 'pull'}`];
    if (mountFrom) scopes.push(`repository:${mountFrom}:pull`);
    this.session = new RegistrySession(registry, scopes, env);
    this.name = `${registry}/${path}`;
    this.path = path;
  }

  /** `version` is a tag or a digest. */
  manifest(version: string): Promise<Buffer> {
    const pinned = DIGEST.test(version);
    return withRetries(async () => {
      const response = await this.send('GET', `manifests/${version}`, { headers: ACCEPT_MANIFESTS });
      if (response.status !== 200) {
        const remedy = response.status === 404 ? 'check the name and tag' : undefined;
        throw await this.session.responseError(response, `read ${this.name}${pinned ? '@' : ':'}${version}`, remedy);
      }
      const data = await collect(bodyOf(response, MAX_DOCUMENT_BYTES));
      if (pinned && digestOf(data) !== version) throw this.corrupt(version);
      return data;
    });
  }

  /** Streams a blob. The last chunk waits for the digest check, so that the caller never receives all of a corrupt blob. */
  async *blob({ digest, size }: OciDescriptor): AsyncGenerator<Buffer> {
    const response = await withRetries(async () => {
      const answer = await this.send('GET', `blobs/${digest}`);
      if (answer.status !== 200) throw await this.session.responseError(answer, `read ${this.name}@${digest}`);
      return answer;
    });
    const hash = createHash('sha256');
    let lastChunk: Buffer | undefined;
    let bytes = 0;
    for await (const chunk of bodyOf(response, size)) {
      if (lastChunk) yield lastChunk;
      lastChunk = chunk;
      hash.update(chunk);
      bytes += chunk.length;
    }
    if (bytes !== size || `sha256:${hash.digest('hex')}` !== digest) throw this.corrupt(digest);
    if (lastChunk) yield lastChunk;
  }

  async smallBlob(blob: OciDescriptor): Promise<Buffer> {
    if (blob.size > MAX_DOCUMENT_BYTES) throw new Error(`${this.name}@${blob.digest} is too large for a configuration`);
    return collect(this.blob(blob));
  }

  /** Mounts or uploads a blob unless the repository already has it, and returns which of these happened. */
  ensureBlob(blob: OciContent, mountFrom?: string): Promise<'present' | 'mounted' | 'copied'> {
    return withRetries(async () => {
      const found = await this.send('HEAD', `blobs/${blob.digest}`);
      found.message.resume();
      if (found.status === 200) return 'present';

      let upload: RegistryResponse | undefined;
      if (mountFrom) {
        upload = await this.send(
          'POST',
          `blobs/uploads/?${new URLSearchParams({ mount: blob.digest, from: mountFrom })}`,
        );
        upload.message.resume();
        if (upload.status === 201) return 'mounted';
      }
      // The spec says that a registry that cannot mount opens an upload instead, but some answer with an error.
      if (upload?.status !== 202) upload = await this.expect(202, await this.send('POST', 'blobs/uploads/'));

      // The query string may be signed, so append to it and do not encode it again.
      const url = locationOf(upload);
      url.search += `${url.search ? '&' : ''}digest=${encodeURIComponent(blob.digest)}`;
      const body = { ...blob, mediaType: 'application/octet-stream' };
      await this.expect(201, await this.session.send({ method: 'PUT', url, body }));
      return 'copied';
    });
  }

  /** Writes nothing if `version` already names this manifest, since a registry with immutable tags would refuse. */
  ensureManifest(version: string, manifest: OciContent): Promise<void> {
    return withRetries(async () => {
      const { status, message } = await this.send('HEAD', `manifests/${version}`, { headers: ACCEPT_MANIFESTS });
      message.resume();
      if (status === 200 && message.headers['docker-content-digest'] === manifest.digest) return;
      await this.expect(201, await this.send('PUT', `manifests/${version}`, { body: manifest }));
    });
  }

  private async send(
    method: RegistryRequest['method'],
    path: string,
    rest: Partial<RegistryRequest> = {},
  ): Promise<RegistryResponse> {
    return this.session.send({ ...rest, method, url: await this.session.url(`${this.path}/${path}`) });
  }

  private async expect(status: number, response: RegistryResponse): Promise<RegistryResponse> {
    if (response.status !== status) {
      const remedy = response.status === 404 ? 'some registries need the repository to be created first' : undefined;
      throw await this.session.responseError(response, `push to ${this.name}`, remedy);
    }
    response.message.resume();
    return response;
  }

  private corrupt(digest: string): Error {
    return new Error(`what ${this.name} sent as ${digest} does not have that digest; try again, or use another mirror`);
  }
}
