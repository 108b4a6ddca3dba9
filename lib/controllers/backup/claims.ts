import type { Pod } from 'kubernetes-types/core/v1';
import { claimNamesOf, volumesOf } from '../../api/backup/scope';
import { claimNameOf, existingClaimsOf } from '../../api/game-server-set/server-volumes';
import { Annotation } from '../../api/game-server/keys';
import type { Cause } from '../../api/kubernetes/conditions';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { Claims } from '../../api/kubernetes/resources';
import type { BackupConfig, BackupContext, Claim } from './caches';

/** The set with the claims that a server's pod really mounts. A pod that awaits its update still has the old ones. */
export function withMountedClaims({ set, settings }: BackupConfig, pod: Stored<Pod>): BackupConfig {
  const existingClaims = volumesOf(set.spec).map((volume) => {
    const mounted = pod.spec?.volumes?.find(({ name }) => name === volume)?.persistentVolumeClaim;
    return { volume, claimName: mounted?.claimName ?? claimNameOf(set.spec, volume, pod.metadata.name) };
  });
  return { settings, set: { ...set, spec: { ...set.spec, shardkit: { ...set.spec.shardkit, existingClaims } } } };
}

/** Reads the claims of a server's backed-up volumes, bypassing the cache. A terminating claim counts as missing. */
export function readClaims(
  { set }: BackupConfig,
  server: string,
  { kube }: BackupContext,
): Promise<(Claim | undefined)[]> {
  return Promise.all(
    claimNamesOf(set.spec, server).map(async (name) => {
      const claim = await kube.get(Claims, { namespace: set.metadata.namespace, name });
      return claim?.metadata.deletionTimestamp ? undefined : claim;
    }),
  );
}

/** Why a restore may not write to a server's claims: an existing claim is missing, or belongs to another set. */
export function claimOwnershipProblem(
  { set }: BackupConfig,
  server: string,
  claims: readonly (Claim | undefined)[],
  { caches }: BackupContext,
): Cause | undefined {
  const lists = (spec: BackupConfig['set']['spec'] | undefined, name: string): boolean =>
    existingClaimsOf(spec ?? {}).some(({ claimName }) => claimName === name);
  for (const [index, name] of claimNamesOf(set.spec, server).entries()) {
    const claim = claims[index];
    if (!claim && lists(set.spec, name))
      return { reason: 'NoVolume', message: `the existing claim ${name} does not exist` };
    const holder = claim?.metadata.annotations?.[Annotation.broughtBy] ?? set.metadata.name;
    if (holder !== set.metadata.name && lists(caches.sets.get(keyOf({ ...set.metadata, name: holder }))?.spec, name)) {
      return {
        reason: 'ClaimInUse',
        message: `claim ${name} is the existing claim of set ${holder}; restore that set's server`,
      };
    }
  }
  return undefined;
}

/** The claims, or why a Job cannot mount them. */
export async function mountableClaims(
  config: BackupConfig,
  { server, pod }: { server: string; pod: Pod | undefined },
  context: BackupContext,
): Promise<Claim[] | Cause> {
  const claims = await readClaims(config, server, context);
  const missing = claimNamesOf(config.set.spec, server)[claims.indexOf(undefined)];
  if (missing) {
    return { reason: 'NoVolume', message: `there is no claim ${missing}; start ${server} once, or check its id` };
  }
  const present = claims.flatMap((claim) => claim ?? []);
  const exclusive = pod && present.find((claim) => claim.spec?.accessModes?.includes('ReadWriteOncePod'));
  if (!exclusive) return present;
  const message = `claim ${exclusive.metadata.name} is ReadWriteOncePod, so no Job can read it; stop ${server} first`;
  return { reason: 'VolumeInUse', message };
}
