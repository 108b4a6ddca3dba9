import { createPrivateKey, X509Certificate } from 'node:crypto';

/** Both are PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface CertificateFacts {
  readonly dnsNames: readonly string[];
  readonly notBefore: number;
  readonly notAfter: number;
}

/** Undefined unless both can be read and belong together. */
export function factsOf({ cert, key }: KeyPair): CertificateFacts | undefined {
  try {
    const parsed = new X509Certificate(cert);
    if (!parsed.checkPrivateKey(createPrivateKey(key))) return undefined;
    return {
      dnsNames: [...(parsed.subjectAltName ?? '').matchAll(/(?:^|, )DNS:([^,]+)/g)].map(([, name = '']) => name),
      notBefore: Date.parse(parsed.validFrom),
      notAfter: Date.parse(parsed.validTo),
    };
  } catch {
    return undefined;
  }
}
