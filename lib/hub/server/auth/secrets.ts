import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { setMaxListeners } from 'node:events';

export const randomSecret = (): string => randomBytes(32).toString('base64url');

export const digestOf = (secret: string): Buffer => createHash('sha256').update(secret).digest();

export const sameSecret = (a: string, b: string): boolean => timingSafeEqual(digestOf(a), digestOf(b));

/** Aborted when a credential ends. Any number of streams may listen to it. */
export function credentialLifetime(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}
