import { Events, Leases, Pods } from '../kubernetes/resources';
import { NodePodProbes } from '../probes/node-pod-probe';
import { GAME_MANAGER } from './game-manager';
import { may, WATCH } from './process';
import { OPENKRUISE } from './rivals';

const NAME = 'shardkit-prober';

/** Runs probes and counts players over the pod network, in a platform that has no node daemon. */
export const PROBER = {
  entry: 'prober',
  // This namespace is the same in every install mode, so a game's RoleBinding and NetworkPolicy can name it.
  namespace: GAME_MANAGER.namespace,
  deployment: NAME,
  serviceAccount: NAME,
  lease: NAME,
  /** Health and metrics. */
  port: 8080,
  /** It stands down while any of these exists. */
  rivals: OPENKRUISE,
  rights: [
    may(WATCH, Pods),
    may(['patch'], Pods, { subresource: 'status' }),
    may(WATCH, NodePodProbes),
    may(['patch'], NodePodProbes, { subresource: 'status' }),
    may(['create', 'patch'], Events),
  ],
  ownRights: [may(['create'], Leases), may(['get', 'update'], Leases, { name: NAME })],
  /** The ClusterRole that a namespace binds to let it run commands. */
  execRole: `${NAME}-exec`,
} as const;

/** How to let the prober run commands in a namespace. */
export function execRemedy(namespace: string): string {
  return (
    `set allowProber on the construct, or run: kubectl -n ${namespace} create rolebinding ${PROBER.execRole} ` +
    `--clusterrole=${PROBER.execRole} --serviceaccount=${PROBER.namespace}:${PROBER.serviceAccount}`
  );
}
