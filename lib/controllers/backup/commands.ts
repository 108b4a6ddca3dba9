import type { SelfSubjectAccessReview } from 'kubernetes-types/authorization/v1';
import type { Pod } from 'kubernetes-types/core/v1';
import { COMMAND_RIGHT } from '../../api/backup';
import type { Cause } from '../../api/kubernetes/conditions';
import { resource } from '../../api/kubernetes/resources';
import { GAME_MANAGER } from '../../api/platform/game-manager';
import type { Kube } from '../../runtime/kube/client';

export const COMMAND_TIMEOUT_MS = 120_000;

const Reviews = resource<SelfSubjectAccessReview>(
  'authorization.k8s.io/v1',
  'SelfSubjectAccessReview',
  'selfsubjectaccessreviews',
  'Cluster',
);

export function isRunning({ status }: Pod, container: string): boolean {
  return !!status?.containerStatuses?.find(({ name }) => name === container)?.state?.running;
}

/** Checks the right to exec before the game is paused, so that no `after` command is recorded that could never run. */
export async function refusalOfCommands(kube: Kube, { metadata }: Pod): Promise<Cause | undefined> {
  const { namespace, name } = metadata ?? {};
  for (const verb of COMMAND_RIGHT.verbs) {
    const resourceAttributes = { namespace, name, verb, resource: 'pods', subresource: 'exec' };
    if ((await kube.create(Reviews, { spec: { resourceAttributes } })).status?.allowed) continue;
    const account = `${GAME_MANAGER.namespace}:${GAME_MANAGER.serviceAccount}`;
    const message =
      'the game manager may not run the before and after commands in this namespace; allow it with ' +
      `"kubectl -n ${namespace} create role backup-commands --verb=get,create --resource=pods/exec" and ` +
      `"kubectl -n ${namespace} create rolebinding backup-commands --role=backup-commands --serviceaccount=${account}"`;
    return { reason: 'CommandsForbidden', message };
  }
  return undefined;
}
