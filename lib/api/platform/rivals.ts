import type { MutatingWebhookConfiguration } from 'kubernetes-types/admissionregistration/v1';
import type { DaemonSet, Deployment } from 'kubernetes-types/apps/v1';
import { keyOf, type Resource, type Stored } from '../kubernetes/object';
import { DaemonSets, Deployments } from '../kubernetes/resources';
import { isOfPlatform } from '../schema/crd';

type Workload = Deployment | DaemonSet;

/** A controller that serves the same kinds as one of ours. Ours does nothing while its workload exists. */
export interface Rival {
  readonly product: string;
  readonly resource: Resource<Workload>;
  /** Where it is by default. */
  readonly namespace: string;
  readonly name: string;
  /** Its product's MutatingWebhookConfiguration. */
  readonly webhooks: string;
}

/** Helm can move a rival. Only its webhooks can vouch for that, since anyone may give a Deployment its name. */
export function isInstalledIn(
  rival: Rival,
  namespace: string | undefined,
  webhooks: MutatingWebhookConfiguration | undefined,
): boolean {
  return (
    namespace === rival.namespace ||
    !!webhooks?.webhooks?.some(({ clientConfig }) => clientConfig.service?.namespace === namespace)
  );
}

const KRUISE = { product: 'OpenKruise', namespace: 'kruise-system', webhooks: 'kruise-mutating-webhook-configuration' };

export const OPENKRUISE_MANAGER: Rival = { ...KRUISE, resource: Deployments, name: 'kruise-controller-manager' };
export const OPENKRUISE_DAEMON: Rival = { ...KRUISE, resource: DaemonSets, name: 'kruise-daemon' };
export const OPENKRUISE: readonly Rival[] = [OPENKRUISE_MANAGER, OPENKRUISE_DAEMON];

export const OPENKRUISE_GAME: Rival = {
  product: 'OpenKruiseGame',
  resource: Deployments,
  namespace: 'kruise-game-system',
  name: 'kruise-game-controller-manager',
  webhooks: 'kruise-game-mutating-webhook',
};

export const RIVALS: readonly Rival[] = [...OPENKRUISE, OPENKRUISE_GAME];

export interface FoundRival {
  readonly rival: Rival;
  readonly workload: Stored<Workload>;
}

/**
 * Our first release ran under the rivals' names. The label is not enough to tell: where that release overwrote a rival,
 * reinstalling the rival leaves the label on.
 */
export function isEarlierRelease({ workload }: FoundRival): boolean {
  const containers = workload.spec?.template.spec?.containers ?? [];
  return isOfPlatform(workload) && containers.some(({ command }) => command?.[0] === 'node');
}

export function isForeign(found: FoundRival): boolean {
  return !isEarlierRelease(found);
}

/** Longer than a pod's grace period. */
const STOPPING_MS = 45_000;

/**
 * Those to stand down for. A pod on a lost node holds up a deletion for ever, so an earlier release is waited for only
 * so long. By then it cannot write: the upgrade took its rights, or its right to its lease.
 */
export function activeRivals(found: readonly FoundRival[], nowMs: number): FoundRival[] {
  return found.filter(
    (one) => isForeign(one) || !(nowMs - Date.parse(one.workload.metadata.deletionTimestamp ?? '') > STOPPING_MS),
  );
}

export function titleOf({ rival, workload }: FoundRival): string {
  return `${rival.resource.kind} ${keyOf(workload.metadata)}`;
}

export const STAND_DOWN_REMEDY =
  'Set besideOpenKruise: true on GamePlatform to run beside OpenKruise, and run `shardkit adopt` to take over from ' +
  'OpenKruiseGame; see docs/differences.md';

export const UNDO_APPLY = 'First run `shardkit uninstall`, and apply their CRDs again';

/** Why a process stands down and what to do about it, or undefined if it does not. */
export function standDownReason(active: readonly FoundRival[]): string | undefined {
  const foreign = active.filter(isForeign);
  if (foreign.length > 0) {
    const products = [...new Set(foreign.map(({ rival }) => rival.product))].join(' and ');
    const remedy = foreign.some(({ rival }) => OPENKRUISE.includes(rival))
      ? `${UNDO_APPLY}. ${STAND_DOWN_REMEDY}`
      : STAND_DOWN_REMEDY;
    return `the same kinds are served by ${products} (${foreign.map(titleOf).join(', ')}). ${remedy}`;
  }
  if (active.length === 0) return undefined;
  return (
    `an earlier release of shardkit still runs (${active.map(titleOf).join(', ')}). ` +
    'The new managers delete it as they start; if it stays, delete it with kubectl'
  );
}
