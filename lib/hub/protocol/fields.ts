import * as z from 'zod';
import { DNS_LABEL } from '../../api/kubernetes/names';

export const LONGEST_MESSAGE = 2000;
export const LONGEST_WORD = 512;

/** A namespace, set, server or template. Nothing else may reach a path of the Kubernetes API. */
export const name = z.string().max(63).regex(DNS_LABEL, 'must be lower-case letters, digits and "-"');
export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be lower-case letters, digits, "-" and "."');
export const uid = z.string().regex(/^[-0-9a-zA-Z]{1,64}$/, 'must be the uid of an object');
export const count = z.int().min(0);
export const word = z.string().max(LONGEST_WORD);
/** Quotes the cluster, so show it as text. */
export const message = z.string().max(LONGEST_MESSAGE);
/** RFC 3339, by the cluster's clock. */
export const time = z.string().max(40);
