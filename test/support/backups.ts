import { COMMAND_RIGHT } from '../../lib/api/backup';
import { Claims, Pods, Volumes } from '../../lib/api/core';
import type { GameServerBackups as Backups } from '../../lib/api/kinds/game-server-backup';
import type { GameServerRestores as Restores } from '../../lib/api/kinds/game-server-restore';
import { GameServerSets } from '../../lib/api/kinds/game-server-set';
import { GAME_MANAGER } from '../../lib/api/processes/game-manager';
import { api } from './api';
import { eventually } from './eventually';
import { gameSets } from './game-sets';
import { gameServerSetManifest } from './manifests';
import type { TestNamespace } from './namespace';
import { shardkit } from './shardkit';

export const PATIENT = { timeoutMs: 120_000 };

/** What a user does to sets with backups. `repository` gives restic's environment for a set. */
export function backedUpSets(scope: TestNamespace, repository: (set: string) => object = () => ({})) {
  const secret = (name: string, stringData: object) =>
    scope.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData });
  const ask = (kind: typeof Backups | typeof Restores, name: string, spec: object) =>
    scope.apply({ apiVersion: 'shardkit.dev/v1alpha1', kind: kind.kind, metadata: { name }, spec });
  const ended = (kind: typeof Backups | typeof Restores, name: string) =>
    eventually(async () => {
      const object = await scope.get(kind, name);
      expect(object.status).toMatchObject({ phase: expect.stringMatching(/Succeeded|Failed/) });
      const { reason, message } = object.status.conditions[0];
      return { object, result: `${reason}: ${message}` };
    }, PATIENT);
  return {
    ...gameSets(scope),
    secret,
    ask,
    ended,
    done: async (kind: typeof Backups | typeof Restores, name: string, spec: object) => {
      await ask(kind, name, spec);
      return (await ended(kind, name)).result;
    },
    open: async (name: string, backup: object, { spec, container, ...options }: any = {}) => {
      await secret(name, repository(name));
      const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
      await scope.apply(
        gameServerSetManifest(name, {
          real: true,
          replicas: 1,
          container: { volumeMounts: [{ name: 'data', mountPath: '/data' }], ...container },
          template: { reclaimPolicy: 'Delete', volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] },
          spec: { ...spec, shardkit: { ...spec?.shardkit, backup: { repositorySecret: name, ...backup } } },
          ...options,
        }),
      );
    },
    folder: async (server: string): Promise<string> => {
      const claim = await scope.get(Claims, `data-${server}`);
      return (await api.get(Volumes, { name: claim.spec.volumeName })).spec.hostPath.path;
    },
    podUid: async (name: string) => (await scope.find(Pods, name))?.metadata.uid,
    condition: async (set: string, type: string) =>
      (await scope.get(GameServerSets, set)).status.conditions.find((one: any) => one.type === type),
    /** Lets the game manager whose account is in `home` run the before and after commands. */
    allowCommands: async (home: string) => {
      const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'commands' } };
      await scope.apply({ ...rbac, kind: 'Role', rules: [COMMAND_RIGHT] });
      await scope.apply({
        ...rbac,
        kind: 'RoleBinding',
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'commands' },
        subjects: [{ kind: 'ServiceAccount', namespace: home, name: GAME_MANAGER.serviceAccount }],
      });
    },
    cli: (...args: string[]) => shardkit([...args, '-n', scope.namespace]),
  };
}
