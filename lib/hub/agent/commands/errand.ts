import { randomBytes } from 'node:crypto';
import { timestamp } from '../../../api/kubernetes/conditions';
import { Events } from '../../../api/kubernetes/resources';
import { AGENT } from '../../../api/hub/agent';
import { apiVersionOf, type Resource } from '../../../api/kubernetes/object';
import type { Subject } from '../../../runtime/events';
import type { Kube } from '../../../runtime/kube/client';
import { Refusal, type Target } from '../../protocol';
import type { Mandate } from '../session';
import type { Territory } from '../territory';

/** One command under way. */
export interface Errand extends Mandate {
  /** Starts no write once the command is no longer live. */
  readonly kube: Kube;
  readonly territory: Territory;
}

export const ACTOR_ANNOTATION = 'shardkit.dev/actor';

/** The object that the caller meant, and not a later one of its name. */
export function meant<T extends Subject>(found: T | undefined, noun: string, { name, uid }: Target): T {
  if (!found) throw new Refusal('NotFound', `there is no ${noun} ${name}`);
  if (found.metadata.uid !== uid)
    throw new Refusal('Conflict', `${name} has been replaced since you saw it; look again`);
  return found;
}

/**
 * Says on an object who changed it. `deed` follows the actor's name. The runtime's recorder would drop most events of a
 * bulk change, so each is written here; one that cannot be is logged, since the change has been made.
 */
export async function record(
  { actor, territory }: Errand,
  resource: Resource,
  { metadata: { namespace, name, uid } }: Subject,
  reason: string,
  deed: string,
): Promise<void> {
  const { kube, clock, log } = territory.manager;
  const who = actor.replace(/\p{C}/gu, '\uFFFD');
  const [now, component] = [timestamp(clock.now()), `shardkit-${AGENT.entry}`];
  const suffix = clock.now().toString(16) + randomBytes(3).toString('hex');
  const event = {
    metadata: { namespace, name: `${name}.${suffix}`, annotations: { [ACTOR_ANNOTATION]: who } },
    involvedObject: { apiVersion: apiVersionOf(resource), kind: resource.kind, namespace, name, uid },
    type: 'Normal',
    reason,
    message: `${who} ${deed}`,
    source: { component },
    reportingComponent: component,
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  await kube
    .create(Events, event)
    .catch((error: unknown) => log.warn('Cannot record a change', { name, change: event.message, error }));
}
