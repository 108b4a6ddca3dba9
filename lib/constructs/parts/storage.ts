import type { Size } from 'cdk8s';
import type { PersistentVolumeClaim, PersistentVolumeClaimSpec } from 'kubernetes-types/core/v1';
import { usedVolumesOf } from '../../api/kubernetes/pods';
import { type Named, nameOf } from '../pod/container-options';
import { compact, nonEmpty } from '../workload/merge';
import { NEEDS_SHARDKIT, type Part } from '../workload/part';
import { formatValue, PropError, rejectUnknownProps } from '../workload/prop-error';
import { quantityOf } from '../workload/units';

/** A persistent volume for each id. It outlives the pod, and is mounted again when the id runs again. */
export interface Storage {
  /** A `Size`, or a quantity such as `'10Gi'`. Raising it grows the claims of game servers, with no restart. */
  readonly size: Size | string;
  /** Where the main container sees it. @default - wherever `mounts` name it, as `{ volume: name }` */
  readonly path?: string;
  /** The claims are named `<name>-<workload>-<id>`, so a new name means empty volumes. @default 'data' */
  readonly name?: string;
  /** @default - the cluster's default class */
  readonly storageClass?: string;
  /** @default ['ReadWriteOnce'] */
  readonly accessModes?: readonly ('ReadWriteOnce' | 'ReadWriteOncePod' | 'ReadWriteMany' | 'ReadOnlyMany')[];
  /**
   * What each new claim is a copy of. The storage driver must support it. Claims that exist stay as they are.
   *
   * @default - new claims are empty
   */
  readonly dataSource?: {
    /** `VolumeSnapshot`, `PersistentVolumeClaim`, or the kind of a volume populator. */
    readonly kind: string;
    /** The source, which is in the same namespace. */
    readonly name: string;
    /** A volume populator needs it. @default - that of snapshots or of claims */
    readonly apiGroup?: string;
  };
}

/** A volume on a claim that holds a world already, for one game server. It is never created, resized or deleted. */
export interface ExistingStorage {
  /** A PersistentVolumeClaim in the server's namespace. The server waits until no other pod can write to it. */
  readonly existingClaim: Named;
  /** Where the main container sees it. @default - wherever `mounts` name it, as `{ volume: name }` */
  readonly path?: string;
  /** The volume's name in the pod and in backups. @default 'data' */
  readonly name?: string;
}

export interface StorageOptions {
  /** One or more persistent volumes for each id. @default - none */
  readonly storage?: Storage | ExistingStorage | readonly (Storage | ExistingStorage)[];
  /** When the volumes' claims are deleted. @default - never */
  readonly storageRetention?: {
    /** When the workload is deleted. @default 'Retain' */
    readonly whenDeleted?: 'Retain' | 'Delete';
    /** When an id is scaled away or reserved. @default 'Retain' */
    readonly whenScaled?: 'Retain' | 'Delete';
  };
}

const RETENTION = 'persistentVolumeClaimRetentionPolicy';

/** @param parent The field of the spec that holds `volumeClaimTemplates`, unless the spec itself does. */
export function storage(parent?: string): Part<StorageOptions, object> {
  return {
    fields: {
      storage: parent ? `${parent}.volumeClaimTemplates` : 'volumeClaimTemplates',
      storageRetention: RETENTION,
      'storageRetention.whenDeleted': `${RETENTION}.whenDeleted`,
      'storageRetention.whenScaled': `${RETENTION}.whenScaled`,
    },
    rename: (prop) =>
      prop
        .replace(/^spec\.shardkit\.existingClaims\[\d+\]\.claimName/, 'storage.existingClaim')
        .replace(/^spec\.shardkit\.existingClaims\[\d+\]\.volume/, 'storage.name'),
    pod(props, { mainContainer }) {
      const volumeMounts = volumesOf(props).flatMap(({ name, path }) =>
        path === undefined ? [] : [{ name, mountPath: path }],
      );
      if (volumeMounts.length === 0) return undefined;
      if (mainContainer === undefined) {
        throw new PropError(
          'storage.path',
          "needs the image prop; leave it out, and mount { volume: 'data' } in a container",
        );
      }
      return { spec: { containers: [{ name: mainContainer, volumeMounts }] } };
    },
    podError(props, { spec }) {
      // Without a mount the game would save into the container's file system, and lose the world with the pod.
      const used = usedVolumesOf(spec);
      const unmounted = volumesOf(props).find(({ name }) => !used.includes(name));
      return unmounted && new PropError('storage', `"${unmounted.name}" is mounted nowhere; give it a path`);
    },
    spec(props, { target, kind }, pod) {
      // The controller would silently replace a pod volume of the same name with the claim.
      const duplicate = volumesOf(props).find(({ name }) => pod.spec?.volumes?.some((volume) => volume.name === name));
      if (duplicate)
        throw new PropError('storage.name', `"${duplicate.name}" is also the name of a volume; rename one`);
      const volumes = volumesOf(props);
      const newClaims = volumes.flatMap((one) => (isExisting(one) ? [] : claimOf(one)));
      const existingClaims = nonEmpty(
        volumes.flatMap((one) => (isExisting(one) ? { volume: one.name, claimName: nameOf(one.existingClaim) } : [])),
      );
      if (existingClaims && kind !== 'GameServerSet')
        throw new PropError('storage.existingClaim', 'is for game servers; use mounts with { claim }');
      if (existingClaims && target !== 'shardkit') throw new PropError('storage.existingClaim', NEEDS_SHARDKIT);
      const claims = compact({ volumeClaimTemplates: nonEmpty(newClaims) });
      return {
        ...(parent ? { [parent]: claims } : claims),
        [RETENTION]: props.storageRetention,
        shardkit: compact({ existingClaims }),
      };
    },
  };
}

const NEW_CLAIM_PROPS = ['size', 'storageClass', 'accessModes', 'dataSource'] as const;

function isExisting(volume: Storage | ExistingStorage): volume is ExistingStorage {
  return (volume as ExistingStorage).existingClaim !== undefined;
}

function volumesOf({ storage = [] }: StorageOptions): ((Storage | ExistingStorage) & { name: string })[] {
  return [storage].flat().map((volume) => {
    rejectUnknownProps(volume, [...NEW_CLAIM_PROPS, 'path', 'name', 'existingClaim'], 'storage');
    if (isExisting(volume)) {
      const conflicting = NEW_CLAIM_PROPS.find((prop) => (volume as Partial<Storage>)[prop] !== undefined);
      if (typeof (volume.existingClaim && nameOf(volume.existingClaim)) !== 'string')
        throw new PropError(
          'storage.existingClaim',
          `must be a name or a claim, got ${formatValue(volume.existingClaim)}`,
        );
      if (conflicting)
        throw new PropError(`storage.${conflicting}`, 'cannot go with existingClaim; set it on the claim itself');
      return { ...volume, name: volume.name ?? 'data' };
    }
    if (volume.size === undefined) throw new PropError('storage.size', 'is required, such as Size.gibibytes(10)');
    if (typeof volume.size === 'number')
      throw new PropError('storage.size', 'needs a unit, such as Size.gibibytes(10)');
    return { ...volume, name: volume.name ?? 'data' };
  });
}

function claimOf({
  name,
  size,
  storageClass,
  accessModes = ['ReadWriteOnce'],
  dataSource,
}: Storage): PersistentVolumeClaim {
  return {
    metadata: { name },
    spec: {
      accessModes: accessModes as string[],
      storageClassName: storageClass,
      resources: { requests: { storage: quantityOf(size) } },
      ...(dataSource !== undefined && sourceOf(dataSource)),
    },
  };
}

const SNAPSHOTS = 'snapshot.storage.k8s.io';

/**
 * The API server silently drops a `dataSource` that is neither a claim nor a snapshot, which would leave the volume
 * empty. Other kinds therefore go in `dataSourceRef`.
 */
function sourceOf(source: NonNullable<Storage['dataSource']>): PersistentVolumeClaimSpec {
  rejectUnknownProps(source, ['kind', 'name', 'apiGroup'], 'storage.dataSource');
  for (const prop of ['kind', 'name'] as const) {
    if (typeof source[prop] !== 'string' || source[prop] === '')
      throw new PropError(`storage.dataSource.${prop}`, `must be a name, got ${formatValue(source[prop])}`);
  }
  const { kind, name, apiGroup = kind === 'VolumeSnapshot' ? SNAPSHOTS : undefined } = source;
  if (!apiGroup && kind === 'PersistentVolumeClaim') return { dataSource: { kind, name } };
  if (!apiGroup) {
    const problem = `must be VolumeSnapshot or PersistentVolumeClaim unless apiGroup is set, got ${formatValue(kind)}`;
    throw new PropError('storage.dataSource.kind', problem);
  }
  const isSnapshot = kind === 'VolumeSnapshot' && apiGroup === SNAPSHOTS;
  return { [isSnapshot ? 'dataSource' : 'dataSourceRef']: { apiGroup, kind, name } };
}
