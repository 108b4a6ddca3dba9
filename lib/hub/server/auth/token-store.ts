import { timingSafeEqual } from 'node:crypto';
import { credentialLifetime, digestOf } from './secrets';

export interface TokenOwner {
  readonly kind: 'cluster' | 'token';
  readonly name: string;
}

export interface ValidToken extends TokenOwner {
  /** Aborts when the token is revoked. */
  readonly ended: AbortSignal;
}

interface Entry extends TokenOwner {
  readonly digest: Buffer;
  readonly life: AbortController;
}

/** The tokens of agents and programs, kept as digests. */
export class TokenStore {
  private entries: readonly Entry[] = [];

  /** Replaces all tokens. A token that two owners share is valid for neither. Returns those owners. */
  replace(tokens: readonly (TokenOwner & { readonly token: string })[]): TokenOwner[] {
    const same = (a: TokenOwner, b: TokenOwner): boolean => a.kind === b.kind && a.name === b.name;
    const shared = tokens.filter((one) => tokens.some((other) => other.token === one.token && !same(one, other)));
    const before = this.entries;
    this.entries = tokens
      .filter((one) => !shared.includes(one))
      .map(({ token, ...owner }) => {
        const digest = digestOf(token);
        const kept = before.find((entry) => same(entry, owner) && entry.digest.equals(digest));
        return kept ?? { ...owner, digest, life: credentialLifetime() };
      });
    for (const entry of before) if (!this.entries.includes(entry)) entry.life.abort();
    return shared.map(({ kind, name }) => ({ kind, name }));
  }

  find(kind: TokenOwner['kind'], token: string): ValidToken | undefined {
    const digest = digestOf(token);
    const [found] = this.entries.filter((entry) => timingSafeEqual(entry.digest, digest));
    return found?.kind === kind ? { kind, name: found.name, ended: found.life.signal } : undefined;
  }
}
