import { GameServerSets } from '../../api/game-server-set';
import { withWorkloadOwner, workloadOwnerOf } from '../../api/game-server-set/workload-owner';
import { controllerReference, isControlledBy } from '../../api/kubernetes/ownership';
import { PodProbeMarkers } from '../../api/probes/pod-probe-marker';
import { isOwnedByNamespace } from '../../api/protection';
import { StatefulSets } from '../../api/stateful-set';
import { generationChanged } from '../../runtime/builder';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { digestOf, sameJson } from '../../support/equality';
import { markerSpecOf } from './policy/marker';

const HASH_ANNOTATION = 'game.kruise.io/ppm-hash';

/** Creates a PodProbeMarker for each set that has service qualities or a player query. Scaling does not wait for it. */
export function registerSetMarkers(manager: Manager): void {
  const { kube } = manager;
  const events = manager.events('gameserverset-controller');
  const sets = manager.watch(GameServerSets);
  const markers = manager.watch(PodProbeMarkers);
  const workloads = manager.watch(StatefulSets);
  manager
    .control({ name: 'set-marker', workers: 4, reconcile })
    .for(sets, { when: (now, before) => now !== undefined && generationChanged(now, before) })
    .for(workloads, {
      when: (now, before) =>
        now !== undefined &&
        isOwnedByNamespace(now) &&
        !(before?.metadata.uid === now.metadata.uid && isOwnedByNamespace(before)),
    })
    .for(markers);

  async function reconcile(key: string): Promise<Next> {
    const [set, marker] = [sets.get(key), markers.get(key)];
    // Leave a marker that another owner controls alone. The set's Probing condition reports the conflict.
    if (!set || set.metadata.deletionTimestamp || (marker && !isControlledBy(marker, set))) return { on: 'change' };
    const spec = markerSpecOf(set);
    const { name, namespace } = set.metadata;
    const workloadOwner = workloadOwnerOf(workloads.get(key));
    const owners = marker?.metadata.ownerReferences ?? [controllerReference(GameServerSets, set)];
    const ownerReferences = withWorkloadOwner(owners, workloadOwner);
    if (!spec) {
      if (marker) await kube.delete(PodProbeMarkers, marker.metadata, { uid: marker.metadata.uid });
    } else if (!marker) {
      const annotations = { [HASH_ANNOTATION]: digestOf(spec) };
      await kube.create(PodProbeMarkers, { metadata: { name, namespace, annotations, ownerReferences }, spec });
      events.normal(GameServerSets, set, 'CreatePpm', `created PodProbeMarker ${name}`);
    } else if (!sameJson(marker.spec, spec) || ownerReferences !== owners) {
      const annotations = { ...marker.metadata.annotations, [HASH_ANNOTATION]: digestOf(spec) };
      await kube.replace(PodProbeMarkers, {
        ...marker,
        metadata: { ...marker.metadata, annotations, ownerReferences },
        spec,
      });
      if (!sameJson(marker.spec, spec))
        events.normal(GameServerSets, set, 'UpdatePpm', `updated PodProbeMarker ${name}`);
    }
    return { on: 'change' };
  }
}
