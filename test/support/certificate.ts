import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';

/** A self-signed certificate that is valid for a day, and its key, for fixtures that cannot wait for a promise. */
export function certificateFor(...dnsNames: string[]) {
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', '-'];
  const names = `subjectAltName=${dnsNames.map((name) => `DNS:${name}`).join(',')}`;
  const args = ['req', '-x509', ...newKey, '-days', '1', '-subj', `/CN=${randomUUID()}`, '-addext', names];
  const [key, cert] = execFileSync('openssl', args, { encoding: 'utf8', stdio: 'pipe' }).split(/^(?=-----BEGIN)/m);
  return { cert, key };
}
