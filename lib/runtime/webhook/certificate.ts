import { createPrivateKey, X509Certificate } from 'node:crypto';

/** A certificate and its private key, both as PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface CertificateInfo {
  readonly dnsNames: readonly string[];
  readonly notBefore: number;
  readonly notAfter: number;
}

/** Parses a certificate. Undefined if it or the key cannot be parsed, or if they do not match. */
export function parseCertificate({ cert, key }: KeyPair): CertificateInfo | undefined {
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
