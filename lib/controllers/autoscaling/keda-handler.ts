import { Code, ConnectError } from '@connectrpc/connect';
import type { SetBackupState } from '../../api/backup';
import type { GameServerSet } from '../../api/game-server-set';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import type { Cache } from '../../runtime/cache/watcher';
import { type GrpcHandler, grpcHandler } from '../../runtime/grpc/handler';
import { withHeldIds } from '../backup/policy/holds';
import type { ScalePlan } from '../game-server-set/policy/scale-plan';
import { ExternalScaler, type ScaledObjectRef } from './externalscaler_pb';
import { kedaCountsOf, kedaReplicas, minAvailableOf } from './policy/keda';

export interface ScalerInputs {
  /** The scale plan that the GameServerSet controller would make now. */
  readonly scalePlanOf: (set: Stored<GameServerSet>) => ScalePlan;
  readonly worlds: SetBackupState;
}

const metricName = 'gssReplicas';

/** Implements KEDA's external scaler API for GameServerSets. */
export function kedaHandler(sets: Cache<Stored<GameServerSet>>, { scalePlanOf, worlds }: ScalerInputs): GrpcHandler {
  const setOf = (ref: ScaledObjectRef | undefined): Stored<GameServerSet> => {
    const key = keyOf({ namespace: ref?.namespace, name: ref?.scalerMetadata.gameServerSet || ref?.name || '' });
    const set = sets.get(key);
    if (set) return { ...set, spec: withHeldIds(set.spec, worlds.held(key)) };
    const remedy = 'give the ScaledObject the name of its set, or name the set in the metadata key gameServerSet';
    throw new ConnectError(`there is no GameServerSet ${key}; ${remedy}`, Code.NotFound);
  };

  return grpcHandler((router) =>
    router.service(ExternalScaler, {
      isActive(ref) {
        const { status, metadata } = setOf(ref);
        if (!status?.conditions) {
          throw new ConnectError(`GameServerSet ${metadata.name} has no status yet`, Code.Unavailable);
        }
        const inUse = status.currentReplicas - (status.waitToBeDeletedReplicas ?? 0);
        return { result: minAvailableOf(ref.scalerMetadata) > 0 || inUse > 0 };
      },
      async *streamIsActive() {
        // The stream ends at once, so KEDA relies on polling.
      },
      getMetricSpec: () => ({ metricSpecs: [{ metricName, targetSize: 1n }] }),
      getMetrics({ scaledObjectRef: ref }) {
        const set = setOf(ref);
        const replicas = kedaReplicas(kedaCountsOf(set.spec, scalePlanOf(set)), ref?.scalerMetadata ?? {});
        return { metricValues: [{ metricName, metricValue: BigInt(replicas) }] };
      },
    }),
  );
}
