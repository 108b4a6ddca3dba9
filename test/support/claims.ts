import { GameServerSets } from '../../lib/api/game-server-set';
import { Claims, Pods } from '../../lib/api/kubernetes/resources';
import { cluster } from './cluster-facts';
import { eventually } from './eventually';
import { gameSets } from './game-sets';
import type { TestNamespace } from './namespace';
import { operateForJson } from './operations';
import { runPlan } from './plans';

export const claimSpec = (storage = '1Gi', storageClassName?: string) => ({
  accessModes: ['ReadWriteOnce'],
  storageClassName,
  resources: { requests: { storage } },
});

/** What a user does to sets with volumes. */
export function storedSets(scope: TestNamespace) {
  return {
    ...gameSets(scope),
    claim: (name: string) =>
      scope.apply({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec: claimSpec() }),
    bound: (name: string) => eventually(async () => (await scope.get(Claims, name)).status.phase === 'Bound'),
    podUid: async (name: string) => (await scope.find(Pods, name))?.metadata.uid,
    /** Waits for a condition of the set's current generation, given as `status reason: message`. */
    says: (set: string, type: string, text: RegExp) =>
      eventually(async () => {
        const { metadata, status } = await scope.get(GameServerSets, set);
        const found = status.conditions.find((one: any) => one.type === type);
        expect(`${found?.status} ${found?.reason}: ${found?.message}`).toMatch(text);
        expect(found.observedGeneration).toBe(metadata.generation);
      }),
    /** Apart from the managers, which do not run as pods here. */
    why: async (server: string) => {
      const { reasons } = await operateForJson(['why', server, '-n', scope.namespace]);
      return reasons.map(({ level, reason }: any) => `${level} ${reason}`).filter((one) => !one.endsWith('Down'));
    },
    plan: async (manifest: object) => {
      const env = { KUBECONFIG: cluster.kubeconfig };
      return (await runPlan(['--live', '-', '-n', scope.namespace], JSON.stringify(manifest), env)).stdout;
    },
  };
}
