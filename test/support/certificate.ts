import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

function issue(extension: string, ...signing: string[]) {
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', '-'];
  const subject = ['-subj', `/CN=${randomUUID()}`, '-addext', extension];
  const args = ['req', '-x509', ...newKey, '-days', '1', ...subject, ...signing];
  const [key, cert] = execFileSync('openssl', args, { encoding: 'utf8', stdio: 'pipe' }).split(/^(?=-----BEGIN)/m);
  return { cert, key };
}

const namesOf = (dnsNames: string[]) => `subjectAltName=${dnsNames.map((name) => `DNS:${name}`).join(',')}`;

/** A self-signed certificate that is valid for a day, and its key, for fixtures that cannot wait for a promise. */
export const certificateFor = (...dnsNames: string[]) => issue(namesOf(dnsNames));

/** A certificate from an intermediate CA, whose root is thrown away. */
export function chainFor(...dnsNames: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'ca-'));
  const signedBy = ({ cert, key }: { cert: string; key: string }) => {
    writeFileSync(join(folder, 'ca.pem'), cert + key);
    return ['-CA', join(folder, 'ca.pem')];
  };
  const intermediate = issue('keyUsage=keyCertSign', ...signedBy(issue('keyUsage=keyCertSign')));
  const leaf = issue(namesOf(dnsNames), ...signedBy(intermediate));
  rmSync(folder, { recursive: true });
  return { intermediate: intermediate.cert, leaf };
}
