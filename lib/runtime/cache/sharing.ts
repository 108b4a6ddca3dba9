type Branch = Record<string, unknown>;

/**
 * Has `value` point to `model`'s parts wherever its own are equal, so that the pods of a set keep one copy of what they
 * have in common. Both are parsed JSON, and neither's content changes. True if the two are equal as a whole.
 */
export function shareParts(value: unknown, model: unknown): boolean {
  if (value === model) return true;
  if (typeof value !== 'object' || typeof model !== 'object' || value === null || model === null) return false;
  if (Array.isArray(value) !== Array.isArray(model)) return false;
  const [own, other] = [value as Branch, model as Branch];
  const keys = Object.keys(own);
  let equal = true;
  for (const key of keys) {
    if (Object.hasOwn(other, key) && shareParts(own[key], other[key])) own[key] = other[key];
    else equal = false;
  }
  return equal && keys.length === Object.keys(other).length;
}
