/**
 * Encodes JSON as Go does: sorted keys, and `<`, `>` and `&` escaped. The API server stores a revision's data as sent,
 * but encodes it again for every patch. If one byte differs, it refuses the patch as a change to immutable data.
 */
export function goJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(goJson).join(',')}]`;
  if (typeof value === 'object' && value !== null) {
    const fields = Object.entries(value).filter(([, item]) => item !== undefined);
    fields.sort(([a], [b]) => (a < b ? -1 : 1));
    return `{${fields.map(([key, item]) => `${goJson(key)}:${goJson(item)}`).join(',')}}`;
  }
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value ?? null).replace(/[<>&\u2028\u2029]/g, escaped);
}
