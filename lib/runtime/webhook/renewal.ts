import { type CertificateFacts, factsOf, type KeyPair } from './certificate';

/** What the Secret holds. */
export interface Material extends KeyPair {
  /** What the API server should trust. */
  readonly bundle: string;
}

const HOUR_MS = 3_600_000;
const LIFETIME_MS = 365 * 24 * HOUR_MS;

function renewalTimeOf({ notBefore, notAfter }: CertificateFacts): number {
  return notAfter - (notAfter - notBefore) / 3;
}

/** What the Secret should hold instead; undefined when it is good as it is. */
export async function renewed(held: Material, dnsName: string, now: number): Promise<Material | undefined> {
  const facts = factsOf(held);
  const usable = facts && now < facts.notAfter ? facts : undefined;
  if (usable?.dnsNames.includes(dnsName) && now < renewalTimeOf(usable)) {
    return held.bundle ? undefined : { ...held, bundle: held.cert };
  }
  const { selfSigned } = await import('./self-signed.js');
  const pair = await selfSigned({
    // Replicas that disagree on the Service's name, as during a rollout, would otherwise replace it for ever.
    dnsNames: [...new Set([dnsName, ...(usable?.dnsNames ?? [])])],
    // The API server's clock may be behind ours.
    notBefore: now - HOUR_MS,
    notAfter: now + LIFETIME_MS,
  });
  // Other replicas serve the old certificate until they hear of the new one.
  return { ...pair, bundle: pair.cert + (usable ? held.cert : '') };
}
