import { type CertificateInfo, type KeyPair, parseCertificate } from './certificate';

/** The contents of the certificate's Secret. */
export interface ServingCertificate extends KeyPair {
  /** The CA bundle: the certificates that clients should trust. */
  readonly bundle: string;
}

const HOUR_MS = 3_600_000;
const LIFETIME_MS = 365 * 24 * HOUR_MS;

function renewalTimeOf({ notBefore, notAfter }: CertificateInfo): number {
  return notAfter - (notAfter - notBefore) / 3;
}

/** The Secret's new contents, or undefined if it needs no change. Renewal is due with a third of the lifetime left. */
export async function renewIfNeeded(
  stored: ServingCertificate,
  dnsName: string,
  now: number,
): Promise<ServingCertificate | undefined> {
  const info = parseCertificate(stored);
  const usable = info && now < info.notAfter ? info : undefined;
  if (usable?.dnsNames.includes(dnsName) && now < renewalTimeOf(usable)) {
    return stored.bundle ? undefined : { ...stored, bundle: stored.cert };
  }
  const { selfSigned } = await import('./self-signed.js');
  const pair = await selfSigned({
    // Keep the old names. Replicas that disagree on the Service's name, as in a rollout, would otherwise keep reissuing.
    dnsNames: [...new Set([dnsName, ...(usable?.dnsNames ?? [])])],
    // The API server's clock may be behind ours.
    notBefore: now - HOUR_MS,
    notAfter: now + LIFETIME_MS,
  });
  // Keep trusting the old certificate, since other replicas serve it until they see the new Secret.
  return { ...pair, bundle: pair.cert + (usable ? stored.cert : '') };
}
