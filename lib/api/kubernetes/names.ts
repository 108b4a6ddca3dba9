export const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
export const DNS_SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_NAME = /^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$/;

/** `<set>-<hash>` is a label value of at most 63 characters, and the hash takes 10. */
export const MAX_SET_NAME_LENGTH = 52;

export function isDnsLabel(name: string): boolean {
  return name.length <= 63 && DNS_LABEL.test(name);
}

export function isDnsSubdomain(name: string): boolean {
  return name.length <= 253 && DNS_SUBDOMAIN.test(name);
}

export function isLabelValue(value: string): boolean {
  return value === '' || (value.length <= 63 && LABEL_NAME.test(value));
}

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  const name = key.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}

export function isAnnotationKey(key: string): boolean {
  return isLabelKey(key.toLowerCase());
}

export function isPortName(name: string): boolean {
  return name.length <= 15 && isDnsLabel(name) && /[a-z]/.test(name) && !name.includes('--');
}

/** As a URL has it, with an IPv6 address in brackets. */
export function joinHostPort(host: string, port: number | string | undefined): string {
  if (port === undefined) return host;
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** The name that a server and its pod share. */
export function serverNameOf(set: string, id: number): string {
  return `${set}-${id}`;
}

/** `arena-12` is id 12 of the set `arena`. Its claim `world-arena-12` splits the same way, into `world-arena` and 12. */
export function parseServerName(name: string): { set: string; id: number } | undefined {
  const [, set, digits] = /^(.+)-(0|[1-9][0-9]{0,9})$/.exec(name) ?? [];
  return set === undefined ? undefined : { set, id: Number(digits) };
}

/** The id that ends a server's name, if the name is one of this set's. */
export function idOf(set: string, name: string): number | undefined {
  const parsed = parseServerName(name);
  return parsed?.set === set ? parsed.id : undefined;
}
