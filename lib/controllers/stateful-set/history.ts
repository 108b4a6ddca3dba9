import { keyOf } from '../../api/kubernetes/object';
import { isControlledBy } from '../../api/kubernetes/ownership';
import { Revisions } from '../../api/kubernetes/resources';
import { adopt, belongsTo } from './adoption';
import type { LiveSet, Revision, StatefulSetContext } from './context';
import type { PodIndex } from './policy/pod-index';
import { expiredRevisions, findRevision, newRevision, RevisionHistory, templateIn } from './policy/revisions';

/** Ensures that the set's template is stored as its newest ControllerRevision. */
export async function recordHistory(
  set: LiveSet,
  context: StatefulSetContext,
): Promise<{ history: RevisionHistory; collisionCount: number }> {
  const { kube, bySet } = context;
  for (const orphan of bySet.revisions.get(keyOf(set.metadata))) {
    if (belongsTo(set, orphan) && !isControlledBy(orphan, set)) await adopt(set, Revisions, orphan, context);
  }

  const revisions = revisionsOf(set, context);
  const newest = Math.max(0, ...revisions.map(({ revision }) => revision));
  let collisionCount = set.status?.collisionCount ?? 0;
  let update = findRevision(set, revisions);
  if (update && update.revision < newest) await kube.patchIfUnchanged(Revisions, update, { revision: newest + 1 });
  while (!update) {
    const wanted = newRevision(set, newest + 1, collisionCount);
    update = await kube.createIfAbsent(Revisions, wanted, { encode: goJson });
    if (update) break;
    const taken = await kube.get(Revisions, wanted.metadata);
    update = taken && belongsTo(set, taken) ? findRevision(set, [taken]) : undefined;
    if (update) await adopt(set, Revisions, update, context);
    else if (taken) collisionCount++;
  }

  const templates = new Map([...revisions, update].map((one) => [one.metadata.name, templateIn(one)]));
  const current = set.status?.currentRevision ?? '';
  const { name } = update.metadata;
  return {
    history: new RevisionHistory(templates, templates.has(current) ? current : name, name, context.podDefaults),
    collisionCount,
  };
}

export async function pruneHistory(
  { settings: { set }, history, podsByRevision }: PodIndex,
  context: StatefulSetContext,
): Promise<void> {
  const inUse = (name: string): boolean =>
    name === history.current || name === history.update || podsByRevision.has(name);
  for (const { metadata } of expiredRevisions(set, revisionsOf(set, context), inUse)) {
    await context.kube.delete(Revisions, metadata, { uid: metadata.uid, resourceVersion: metadata.resourceVersion });
  }
}

function revisionsOf(set: LiveSet, { bySet }: StatefulSetContext): Revision[] {
  return bySet.revisions.get(keyOf(set.metadata)).filter((revision) => isControlledBy(revision, set));
}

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
