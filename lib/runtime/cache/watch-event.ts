import type { Status } from 'kubernetes-types/meta/v1';
import type { KubeObject, Stored } from '../../api/kubernetes/object';

export type WatchEvent =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: Stored<KubeObject> }
  | { type: 'ERROR'; object: Status };

const MANAGED_FIELDS = '"managedFields":';
const APPLIED = '"operation":"Apply"';
const CUT_OUT = 1;

/**
 * Parses a line of a watch. `managedFields` is often half of it and the slowest half, and we would only drop it, so it
 * is cut out of the text first. That is a guess, and a wrong one is caught: a cut inside a string leaves a quote
 * unpaired, and a cut outside the object's own metadata leaves its mark in the wrong place.
 */
export function parseWatchEvent(line: string): WatchEvent {
  const start = line.indexOf(`${MANAGED_FIELDS}[{`);
  const end = start < 0 ? -1 : line.indexOf('}]', start);
  // An entry of a server-side apply is rare, and `dropManagedFields` has to see it.
  if (end >= 0 && !line.includes(APPLIED, start)) {
    try {
      const event = JSON.parse(line.slice(0, start) + MANAGED_FIELDS + CUT_OUT + line.slice(end + 2)) as WatchEvent;
      const metadata = event.object.metadata as { managedFields?: unknown };
      if (metadata.managedFields === CUT_OUT) {
        metadata.managedFields = undefined;
        return event;
      }
    } catch {
      // Parsed whole below.
    }
  }
  return JSON.parse(line) as WatchEvent;
}
