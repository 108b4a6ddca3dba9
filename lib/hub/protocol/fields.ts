import * as z from 'zod';
import { DNS_LABEL } from '../../api/kubernetes/names';

export const MAX_MESSAGE_LENGTH = 2000;
export const MAX_SHORT_TEXT_LENGTH = 512;

/** The name of a namespace, set, server or template. The pattern makes it safe in a Kubernetes API path. */
export const name = z.string().max(63).regex(DNS_LABEL, 'must be lower-case letters, digits and "-"');
export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be lower-case letters, digits, "-" and "."');
export const uid = z.string().regex(/^[-0-9a-zA-Z]{1,64}$/, 'must be the uid of an object');
export const count = z.int().min(0);
export const shortText = z.string().max(MAX_SHORT_TEXT_LENGTH);
/** Untrusted text from the cluster. Never render it as markup. */
export const message = z.string().max(MAX_MESSAGE_LENGTH);
/** RFC 3339, by the cluster's clock. */
export const time = z.string().max(40);
