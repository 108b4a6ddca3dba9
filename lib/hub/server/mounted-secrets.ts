import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { type HubConfig, SHORTEST_TOKEN } from '../../api/hub/config';
import { type Logger, messageOf } from '../../runtime/log';
import { type KeyPair, parseCertificate } from '../../runtime/webhook/certificate';
import { decodeText } from '../../support/saved-text';
import { type TokenOwner, TokenStore } from './auth/token-store';

/** What the hub reads from its mounted Secrets. The kubelet replaces the files when a Secret changes. */
export class MountedSecrets {
  readonly tokens = new TokenStore();
  /** The last certificate and key that matched. */
  certificate: (KeyPair & { readonly notAfter: number }) | undefined;
  clientSecret: string | undefined;
  providerCa: string | undefined;
  /** The errors of the latest read. */
  problems: ReadonlySet<string> = new Set();

  constructor(
    private readonly config: HubConfig,
    private readonly log: Logger,
  ) {}

  /** Never rejects, so a bad Secret locks out only its own cluster or program. */
  async read(): Promise<void> {
    const { clusters, tokens = [], tls, oidc } = this.config;
    const problems = new Set<string>();
    const text = async (what: string, file: string | undefined): Promise<string | undefined> => {
      try {
        return file && decodeText(await readFile(file)).trim();
      } catch (error) {
        return void problems.add(`${what}: ${messageOf(error)}; create the Secret, with that key`);
      }
    };

    const owners = [
      ...clusters.map((cluster) => ({ ...cluster, kind: 'cluster' as const })),
      ...tokens.map((token) => ({ ...token, kind: 'token' as const })),
    ];
    const valid: (TokenOwner & { token: string })[] = [];
    for (const { kind, name, tokenFile } of owners) {
      const lines = (await text(`${kind} ${name}`, tokenFile))?.split(/\s*\n\s*/) ?? [];
      for (const token of lines) {
        if (token.length >= SHORTEST_TOKEN && /^[!-~]+$/.test(token)) valid.push({ kind, name, token });
        else
          problems.add(
            `${kind} ${name}: a token needs ${SHORTEST_TOKEN} or more ASCII characters and no space; make one with "openssl rand -hex 32"`,
          );
      }
    }
    for (const { kind, name } of this.tokens.replace(valid)) {
      problems.add(`${kind} ${name}: shares its token with another; give each its own`);
    }

    this.clientSecret = await text('oidc.clientSecret', oidc?.clientSecretFile);
    this.providerCa = await text('oidc.ca', oidc?.caFile);
    if (tls !== 'proxy') {
      const pair = { cert: (await text('tls', tls.certFile)) ?? '', key: (await text('tls', tls.keyFile)) ?? '' };
      const facts = isUsableForTls(pair) ? parseCertificate(pair) : undefined;
      if (!facts) problems.add(`tls: ${tls.certFile} and ${tls.keyFile} must be a PEM certificate and its key`);
      else if (pair.cert !== this.certificate?.cert) this.certificate = { ...pair, notAfter: facts.notAfter };
    }

    for (const problem of problems) if (!this.problems.has(problem)) this.log.warn('Cannot use a secret', { problem });
    this.problems = problems;
  }
}

/** TLS rejects some pairs that can be parsed, such as one with a short key or a broken chain. */
function isUsableForTls(pair: KeyPair): boolean {
  try {
    createSecureContext(pair);
    return true;
  } catch {
    return false;
  }
}
