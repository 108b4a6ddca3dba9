import type { Size } from 'cdk8s';
import type { PersistentVolumeClaim } from 'kubernetes-types/core/v1';
import { usedVolumesOf } from '../../api/pods';
import { compact, nonEmpty } from '../workload/merge';
import type { Part } from '../workload/part';
import { PropError, refuseUnknown } from '../workload/prop-error';
import { quantityOf } from '../workload/units';

/** A persistent volume for each id. It outlives the pod, and returns when the id does. */
export interface Storage {
  /** A `Size`, or a quantity such as `'10Gi'`. */
  readonly size: Size | string;
  /** Where the main container sees it. @default - wherever `mounts` name it, as `{ volume: name }` */
  readonly path?: string;
  /** The claims are named `<name>-<workload>-<id>`, so a new name means empty volumes. @default 'data' */
  readonly name?: string;
  /** @default - the cluster's default class */
  readonly storageClass?: string;
  /** @default ['ReadWriteOnce'] */
  readonly accessModes?: readonly ('ReadWriteOnce' | 'ReadWriteOncePod' | 'ReadWriteMany' | 'ReadOnlyMany')[];
}

export interface StorageOptions {
  /** One or more persistent volumes for each id. @default - none */
  readonly storage?: Storage | readonly Storage[];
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
    checkPod(props, { spec }) {
      // The game would save into its container, and lose the world with the pod.
      const used = usedVolumesOf(spec);
      const idle = volumesOf(props).find(({ name }) => !used.includes(name));
      if (idle) throw new PropError('storage', `"${idle.name}" is mounted nowhere; give it a path`);
    },
    spec(props, _context, pod) {
      // The controller would put the claim in that volume's place without a word.
      const taken = volumesOf(props).find(({ name }) => pod.spec?.volumes?.some((volume) => volume.name === name));
      if (taken) throw new PropError('storage.name', `"${taken.name}" is also the name of a volume; rename one`);
      const claims = compact({ volumeClaimTemplates: nonEmpty(volumesOf(props).map(claimOf)) });
      return { ...(parent ? { [parent]: claims } : claims), [RETENTION]: props.storageRetention };
    },
  };
}

function volumesOf({ storage = [] }: StorageOptions): (Storage & { name: string })[] {
  return [storage].flat().map((volume) => {
    refuseUnknown(volume, ['size', 'path', 'name', 'storageClass', 'accessModes'], 'storage');
    if (volume.size === undefined) throw new PropError('storage.size', 'is required, such as Size.gibibytes(10)');
    if (typeof volume.size === 'number')
      throw new PropError('storage.size', 'needs a unit, such as Size.gibibytes(10)');
    return { ...volume, name: volume.name ?? 'data' };
  });
}

function claimOf({ name, size, storageClass, accessModes = ['ReadWriteOnce'] }: Storage): PersistentVolumeClaim {
  return {
    metadata: { name },
    spec: {
      accessModes: accessModes as string[],
      storageClassName: storageClass,
      resources: { requests: { storage: quantityOf(size)! } },
    },
  };
}
