import type { PersistentVolume, PersistentVolumeClaim } from 'kubernetes-types/core/v1';
import type { StorageClass } from 'kubernetes-types/storage/v1';
import { chmod, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { keyOf, type Stored } from '../../../lib/api/kubernetes/object';
import { Claims, StorageClasses, Volumes } from '../../../lib/api/kubernetes/resources';
import { api, tolerate } from '../api';
import { mirror } from '../mirror';
import { workQueue } from './queue';

const provisioner = 'test.shardkit.dev/host-path';
const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';

const storageClasses: StorageClass[] = [
  {
    metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner,
  },
  { metadata: { name: 'expandable' }, provisioner, allowVolumeExpansion: true },
];

/** Gives each claim a folder under `root`, which lasts as long as the claim. Sizes are recorded, not enforced. */
export async function startStorage(root: string) {
  async function serve(claim: Stored<PersistentVolumeClaim>) {
    const { name, namespace, uid, annotations } = claim.metadata;
    if (annotations?.['volume.kubernetes.io/storage-provisioner'] !== provisioner) return;
    const { accessModes, storageClassName, volumeName, resources } = claim.spec!;
    const capacity = { storage: resources!.requests!.storage! };
    if (!volumeName) {
      const path = join(root, uid);
      await mkdir(path, { recursive: true });
      await chmod(path, 0o777);
      await api
        .create(Volumes, {
          metadata: { name: `pvc-${uid}`, annotations: { [PROVISIONED_BY]: provisioner } },
          spec: {
            accessModes,
            capacity,
            storageClassName,
            claimRef: { name, namespace, uid },
            hostPath: { path },
            persistentVolumeReclaimPolicy: 'Delete',
          },
        })
        .catch(tolerate(409));
    } else if (claim.status?.phase === 'Bound' && claim.status.capacity?.storage !== capacity.storage) {
      await api.patch(Volumes, { name: volumeName }, { spec: { capacity } });
      await api.patch(Claims, claim.metadata, { status: { capacity } }, { subresource: 'status' });
    }
  }

  async function reclaim({ metadata, spec, status }: Stored<PersistentVolume>) {
    const ours = metadata.annotations?.[PROVISIONED_BY] === provisioner;
    if (!ours || status?.phase !== 'Released' || spec?.persistentVolumeReclaimPolicy !== 'Delete') return;
    await rm(join(root, spec.claimRef!.uid!), { recursive: true, force: true });
    await api.delete(Volumes, metadata);
  }

  const queueClaim = workQueue(4, async (key) => claims.objects.has(key) && serve(claims.objects.get(key)));
  const queueVolume = workQueue(4, async (key) => volumes.objects.has(key) && reclaim(volumes.objects.get(key)));
  const claims = await mirror(Claims, {}, (claim) => queueClaim(keyOf(claim.metadata)));
  const volumes = await mirror(Volumes, {}, (volume) => queueVolume(keyOf(volume.metadata)));
  for (const storageClass of storageClasses) await api.create(StorageClasses, storageClass);
}
