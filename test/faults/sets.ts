import { gameServerSetManifest, hostPortNetwork, simulate } from '../support';
import { networkBlock } from '../support/network-block';

const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claim }];
const container = { volumeMounts: [{ name: 'data', mountPath: '/data' }] };
const rollsOut = (podUpdatePolicy: string) => ({ rollingUpdate: { podUpdatePolicy, maxUnavailable: '50%' } });

/** Both sets draw from one short range, so that a freed port is soon given again. */
const sharedBalancer = (Fixed: string) =>
  networkBlock('Kubernetes-LoadBalancer', {
    Preset: 'GKE',
    PortProtocols: '7777/UDP',
    Addresses: '198.19.0.1',
    MinPort: '7000',
    MaxPort: '7029',
    AllocateLoadBalancerNodePorts: 'false',
    Fixed,
  });

/** On simulated nodes. */
export const BUSY_SETS = ['arena', 'lobby', 'camp'];
/** Runs real containers. The first server is restored repeatedly, and the second has players throughout. */
export const REAL = { set: 'realm', restored: 'realm-0', occupied: 'realm-1' };
/** The set whose players a daemon counts. */
export const COUNTED = 'arena';
/** The set whose addresses outlive its servers, and whose volumes do not. */
export const CAMP = 'camp';

export function setManifests(pool: string) {
  return [
    gameServerSetManifest('arena', {
      pool,
      replicas: 8,
      spec: {
        network: hostPortNetwork(),
        updateStrategy: rollsOut('InPlaceIfPossible'),
        shardkit: { protection: { maxWaitSeconds: 3600 }, players: { exec: { command: ['count'] } } },
      },
    }),
    gameServerSetManifest('lobby', {
      pool,
      replicas: 5,
      podAnnotations: { [simulate.terminating]: 'true' },
      podSpec: { terminationGracePeriodSeconds: 2 },
      container,
      template: { reclaimPolicy: 'Delete', volumeClaimTemplates },
      spec: {
        network: sharedBalancer('false'),
        updateStrategy: rollsOut('ReCreate'),
        shardkit: { protection: { maxWaitSeconds: 4 }, onKill: 'Replace' },
      },
    }),
    gameServerSetManifest(CAMP, {
      pool,
      replicas: 5,
      container,
      template: { volumeClaimTemplates },
      spec: {
        network: sharedBalancer('true'),
        updateStrategy: rollsOut('InPlaceIfPossible'),
        persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete', whenDeleted: 'Delete' },
        shardkit: { protection: { maxWaitSeconds: 8 } },
      },
    }),
    gameServerSetManifest(REAL.set, {
      real: true,
      replicas: 2,
      container,
      template: { reclaimPolicy: 'Delete', volumeClaimTemplates },
      spec: {
        shardkit: {
          protection: { maxWaitSeconds: 3600 },
          backup: { repositorySecret: REAL.set, retention: { last: 1 } },
        },
      },
    }),
  ];
}
