// The definitions of the processes are written for a standalone platform. These fit them to any.
import { type InstallMode, servedIn, STANDALONE } from './install-mode';
import { MANAGERS } from './managers';
import type { ManagerDefinition, PolicyRule } from './process';
import { OPENKRUISE_GAME, type Rival } from './rivals';

export function rightsIn({ workloadGroup }: InstallMode, rights: readonly PolicyRule[]): PolicyRule[] {
  const groupOf = (group: string): string => (group === STANDALONE.workloadGroup ? workloadGroup : group);
  return rights.map((right) => ({ ...right, apiGroups: right.apiGroups.map(groupOf) }));
}

/** Beside OpenKruise all wait for OpenKruiseGame alone, so that nothing acts while `shardkit adopt` hands over. */
export function rivalsIn({ besideOpenKruise }: InstallMode, rivals: readonly Rival[]): readonly Rival[] {
  return besideOpenKruise ? [OPENKRUISE_GAME] : rivals;
}

export function managerIn(mode: InstallMode, manager: ManagerDefinition): ManagerDefinition {
  const { namespace, rights, rivals, admission } = manager;
  const webhooks = admission.webhooks.map((webhook) => ({ ...webhook, resource: servedIn(mode, webhook.resource) }));
  return {
    ...manager,
    namespace: namespace === STANDALONE.workloadNamespace ? mode.workloadNamespace : namespace,
    rights: rightsIn(mode, rights),
    rivals: rivalsIn(mode, rivals),
    admission: { ...admission, webhooks },
  };
}

export function managersIn(mode: InstallMode): ManagerDefinition[] {
  return MANAGERS.map((manager) => managerIn(mode, manager));
}
