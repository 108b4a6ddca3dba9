import type { KubeObject, Stored } from '../../api/kubernetes/object';
import type { Selection } from '../kube/client';

type Matcher = (object: Stored<KubeObject>) => boolean;

/** Whether the API server would send an object to a watch with this selection. */
export function selects({ namespace, labelSelector = '', fieldSelector = '' }: Selection): Matcher {
  const matchers = [...termsOf(labelSelector).map(labelMatcher), ...termsOf(fieldSelector).map(fieldMatcher)];
  if (namespace) matchers.push(({ metadata }) => !metadata.namespace || metadata.namespace === namespace);
  return (object) => matchers.every((matches) => matches(object));
}

function termsOf(selector: string): string[] {
  return selector
    .split(/,(?![^(]*\))/)
    .map((term) => term.trim())
    .filter(Boolean);
}

function labelMatcher(term: string): Matcher {
  const match = /^(!?)\s*([\w./-]+)(?:\s*(!=|==?)\s*([\w.-]*)|\s+(in|notin)\s*\(([^)]*)\))?$/.exec(term);
  if (!match) throw new Error(`cannot read ${JSON.stringify(term)} as a term of a label selector`);
  const [, not, key = '', sign, one, word, many] = match;
  const values = (one ?? many)?.split(',').map((value) => value.trim());
  const negated = not === '!' || sign === '!=' || word === 'notin';
  return ({ metadata }) => {
    const value = metadata.labels?.[key];
    return (typeof value === 'string' && (values?.includes(value) ?? true)) !== negated;
  };
}

function fieldMatcher(term: string): Matcher {
  const match = /^([\w.]+)(!=|==?)(.*)$/.exec(term);
  if (!match) throw new Error(`cannot read ${JSON.stringify(term)} as a term of a field selector`);
  const [, path = '', sign, wanted] = match;
  const steps = path.split('.');
  return (object) => {
    const value = steps.reduce<unknown>((at, step) => (at as Record<string, unknown> | undefined)?.[step], object);
    return (String(value ?? (wanted === 'false' ? false : '')) === wanted) !== (sign === '!=');
  };
}
