import { COMMAND_RIGHT, isUnfinished } from '../../lib/api/backup';
import { GameServerBackups as Backups } from '../../lib/api/backup/game-server-backup';
import type { GameServerRestores as Restores } from '../../lib/api/backup/game-server-restore';
import { RepositoryChecks } from '../../lib/api/backup/repository-check';
import { GameServerSets } from '../../lib/api/game-server-set';
import { Claims, Pods, Volumes } from '../../lib/api/kubernetes/resources';
import { GAME_MANAGER } from '../../lib/api/platform/game-manager';
import { api } from './api';
import { eventually } from './eventually';
import { gameSets } from './game-sets';
import { gameServerSetManifest } from './manifests';
import type { TestNamespace } from './namespace';
import { shardkit } from './shardkit';
import { writeWorld } from './worlds';

export const PATIENT = { timeoutMs: 180_000 };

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
  const sets = {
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
  return {
    ...sets,
    succeed: async (kind: typeof Backups | typeof Restores, name: string, spec: object) =>
      expect(await sets.done(kind, name, spec)).toMatch(/^Succeeded/),
    /** Starts a set of one server, and answers with the folder of its world. */
    openWorld: async (name: string, backup: object = {}) => {
      await sets.open(name, backup);
      await sets.settled(name);
      const world = await sets.folder(`${name}-0`);
      writeWorld(world);
      return world;
    },
    backedUp: (set: string, reason: string) =>
      eventually(async () => {
        const condition = await sets.condition(set, 'BackedUp');
        expect(condition).toMatchObject({ reason, status: reason === 'OnTime' ? 'True' : 'False' });
        return condition;
      }, PATIENT),
    pruned: (name: string) => eventually(async () => expect(await scope.find(Backups, name)).toBeUndefined(), PATIENT),
    /** Waits until the set's repository has been checked, and no check of it is open. */
    checked: (set: string) =>
      eventually(async () => {
        const checks = (await scope.list(RepositoryChecks)).filter(({ spec }) => spec.set === set);
        return checks.length > 0 && !checks.some(isUnfinished);
      }, PATIENT),
  };
}
