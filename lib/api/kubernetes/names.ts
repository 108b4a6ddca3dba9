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
export function memberName(set: string, id: number): string {
  return `${set}-${id}`;
}

/** The id that ends a member's name, if the name is one of this set's. */
export function idOf(set: string, name: string): number | undefined {
  const digits = name.slice(set.length + 1);
  return name.startsWith(`${set}-`) && /^(0|[1-9][0-9]{0,9})$/.test(digits) ? Number(digits) : undefined;
}
