import { timingSafeEqual } from 'node:crypto';
import { digestOf, lifetime } from './secrets';

export interface Holder {
  readonly kind: 'cluster' | 'token';
  readonly name: string;
}

export interface Key extends Holder {
  /** Aborts when the token is withdrawn. */
  readonly ended: AbortSignal;
}

interface Entry extends Holder {
  readonly digest: Buffer;
  readonly life: AbortController;
}

/** The tokens of agents and programs, kept as digests. */
export class Keyring {
  private entries: readonly Entry[] = [];

  /** Puts these in place of all earlier tokens. A token with two holders is good for neither, and they are returned. */
  replace(tokens: readonly (Holder & { readonly token: string })[]): Holder[] {
    const same = (a: Holder, b: Holder): boolean => a.kind === b.kind && a.name === b.name;
    const shared = tokens.filter((one) => tokens.some((other) => other.token === one.token && !same(one, other)));
    const before = this.entries;
    this.entries = tokens
      .filter((one) => !shared.includes(one))
      .map(({ token, ...holder }) => {
        const digest = digestOf(token);
        const kept = before.find((entry) => same(entry, holder) && entry.digest.equals(digest));
        return kept ?? { ...holder, digest, life: lifetime() };
      });
    for (const entry of before) if (!this.entries.includes(entry)) entry.life.abort();
    return shared.map(({ kind, name }) => ({ kind, name }));
  }

  find(kind: Holder['kind'], token: string): Key | undefined {
    const digest = digestOf(token);
    const [found] = this.entries.filter((entry) => timingSafeEqual(entry.digest, digest));
    return found?.kind === kind ? { kind, name: found.name, ended: found.life.signal } : undefined;
  }
}
