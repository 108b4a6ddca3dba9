import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, inHarness, needsHarness } from './cluster-facts';

/** One finished request. The log holds everyone's writes, and the reads of service accounts outside kube-system. */
export interface AuditEntry {
  readonly verb: string;
  readonly requestURI: string;
  readonly user: { username: string };
  readonly objectRef?: {
    resource?: string;
    subresource?: string;
    apiGroup?: string;
    namespace?: string;
    name?: string;
  };
  readonly responseStatus?: { code: number; message?: string };
  readonly requestReceivedTimestamp: string;
  readonly annotations?: Record<string, string>;
}

function path() {
  needsHarness('the audit log');
  return join(cluster.dir, 'audit.log');
}

/** The present end of the log, to pass to `auditLog` later. */
export const auditMark = () => (inHarness ? statSync(path()).size : 0);

/** `mentioning` spares the parsing of lines that lack that text. */
export function auditLog({ since = 0, mentioning = '' } = {}): AuditEntry[] {
  const file = openSync(path(), 'r');
  const bytes = Buffer.alloc(fstatSync(file).size - since);
  readSync(file, bytes, 0, bytes.length, since);
  closeSync(file);
  // Either end may fall inside a line that is being written.
  const lines = bytes.toString().split('\n').slice(0, -1);
  return lines
    .filter((line) => line.startsWith('{"kind":"Event"') && line.includes(mentioning))
    .map((line) => JSON.parse(line));
}

const isWrite = ({ verb }: AuditEntry) => !['get', 'list', 'watch'].includes(verb);

/** The requests of the service accounts of these namespaces. */
export function requestsFrom(namespaces: readonly string[], since = 0) {
  return namespaces.flatMap((namespace) => {
    const prefix = `system:serviceaccount:${namespace}:`;
    return auditLog({ since, mentioning: prefix }).filter(({ user }) => user.username.startsWith(prefix));
  });
}

/** Refused for want of a right. A quota, Pod Security and a namespace that is going also answer 403. */
function lacksRight({ annotations, responseStatus }: AuditEntry) {
  if (responseStatus?.code !== 403) return false;
  // Admission learns of a new CRD up to 30 seconds late, and until then refuses its kind as an owner to anyone.
  if (responseStatus.message?.includes('cannot find RESTMapping')) return false;
  const atAdmission = /cannot set blockOwnerDeletion|cannot set an ownerRef|attempting to grant RBAC/;
  return annotations?.['authorization.k8s.io/decision'] === 'forbid' || atAdmission.test(responseStatus.message ?? '');
}

/** For example `patch pods/status`. */
export function requestKind({ verb, objectRef, requestURI }: AuditEntry) {
  return `${verb} ${[objectRef?.resource ?? requestURI, objectRef?.subresource].filter(Boolean).join('/')}`;
}

/** Writes, without the renewals of leases, which never rest. */
export const writesAmong = (entries: AuditEntry[]) =>
  entries.filter((entry) => isWrite(entry) && entry.objectRef?.resource !== 'leases');

/** One line for each right that the requests lacked. */
export function missingRights(entries: AuditEntry[]) {
  return [
    ...new Set(
      entries
        .filter(lacksRight)
        .map((entry) => `${entry.user.username} may not ${requestKind(entry)}: ${entry.responseStatus?.message}`),
    ),
  ];
}
