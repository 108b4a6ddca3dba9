// Load this file only with `await import()`: the X.509 library is large, and a manager needs it about once a year.
import {
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
  SubjectAlternativeNameExtension,
  X509CertificateGenerator,
} from '@peculiar/x509';
import { KeyObject, randomBytes, webcrypto } from 'node:crypto';
import type { CertificateInfo, KeyPair } from './certificate';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** A self-signed P-256 server certificate and its key. It is not a CA, so it can sign no other certificate. */
export async function selfSigned({ dnsNames, notBefore, notAfter }: CertificateInfo): Promise<KeyPair> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const serial = randomBytes(15).toString('hex');
  const certificate = await X509CertificateGenerator.createSelfSigned({
    // The leading 01 keeps the serial number positive.
    serialNumber: `01${serial}`,
    // The subject differs each time, since some verifiers try only the first certificate with a subject in a CA bundle.
    name: `CN=shardkit webhook ${serial}`,
    notBefore: new Date(notBefore),
    notAfter: new Date(notAfter),
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new SubjectAlternativeNameExtension(dnsNames.map((value) => ({ type: 'dns', value }))),
      new ExtendedKeyUsageExtension([ExtendedKeyUsage.serverAuth]),
    ],
  });
  return {
    // The final newline lets certificates be concatenated into a CA bundle.
    cert: `${certificate.toString('pem')}\n`,
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
