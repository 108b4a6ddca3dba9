import type { Worlds } from '../../api/backup';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set/schema';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { countsOf, kedaReplicas, minAvailableOf } from './policy/keda';
import { withHeld } from '../backup/policy/holds';
import type { HandOver } from '../game-server-set/policy/scale-plan';
import * as pb from '../../runtime/grpc/protobuf';
import { GrpcCode, GrpcError } from '../../runtime/grpc/protocol';
import { grpcServer, route } from '../../runtime/grpc/server';
import { type Address, listen } from '../../runtime/listener';
import type { Manager } from '../../runtime/manager';

export interface KedaOptions {
  /** Where to listen; undefined for nowhere. */
  readonly address: Address | undefined;
  /** What the set's own controller would decide now. */
  readonly handOverOf: (set: Stored<GameServerSet>) => HandOver;
  readonly worlds: Worlds;
}

const SERVICE = '/externalscaler.ExternalScaler';
const metricName = 'gssReplicas';

const ScaledObjectRef = pb.message({
  name: [1, pb.string],
  namespace: [2, pb.string],
  scalerMetadata: [3, pb.stringMap],
});
const IsActiveResponse = pb.message({ result: [1, pb.bool] });
const MetricSpecs = pb.message({
  metricSpecs: [1, pb.repeated(pb.message({ metricName: [1, pb.string], targetSize: [2, pb.int] }))],
});
const MetricsRequest = pb.message({ scaledObjectRef: [1, ScaledObjectRef], metricName: [2, pb.string] });
const MetricValues = pb.message({
  metricValues: [1, pb.repeated(pb.message({ metricName: [1, pb.string], metricValue: [2, pb.int] }))],
});

/** KEDA's external scaler, on every replica. */
export function registerKedaScaler(manager: Manager, { address, handOverOf, worlds }: KedaOptions): void {
  if (!address) return;
  const sets = manager.watch(GameServerSets);
  const setOf = (ref: pb.Decoded<typeof ScaledObjectRef> | undefined): Stored<GameServerSet> => {
    const key = keyOf({ namespace: ref?.namespace, name: ref?.scalerMetadata.gameServerSet || ref?.name || '' });
    const set = sets.get(key);
    if (set) return { ...set, spec: withHeld(set.spec, worlds.held(key)) };
    const remedy = 'give the ScaledObject the name of its set, or name the set in the metadata key gameServerSet';
    throw new GrpcError(GrpcCode.NotFound, `there is no GameServerSet ${key}; ${remedy}`);
  };

  const server = grpcServer([
    route({ path: `${SERVICE}/IsActive`, request: ScaledObjectRef, response: IsActiveResponse }, (ref) => {
      const { status, metadata } = setOf(ref);
      if (!status?.conditions)
        throw new GrpcError(GrpcCode.Unavailable, `GameServerSet ${metadata.name} has no status yet`);
      const inUse = status.currentReplicas - (status.waitToBeDeletedReplicas ?? 0);
      return { result: minAvailableOf(ref.scalerMetadata) > 0 || inUse > 0 };
    }),
    route({ path: `${SERVICE}/StreamIsActive`, request: ScaledObjectRef, response: IsActiveResponse }, () => undefined),
    route({ path: `${SERVICE}/GetMetricSpec`, request: ScaledObjectRef, response: MetricSpecs }, () => ({
      metricSpecs: [{ metricName, targetSize: 1 }],
    })),
    route(
      { path: `${SERVICE}/GetMetrics`, request: MetricsRequest, response: MetricValues },
      ({ scaledObjectRef: ref }) => {
        const set = setOf(ref);
        const metricValue = kedaReplicas(countsOf(set.spec, handOverOf(set)), ref?.scalerMetadata ?? {});
        return { metricValues: [{ metricName, metricValue }] };
      },
    ),
  ]);
  manager.whileRunning(async () => void (await listen(server, 'scaler', address, manager.log)));
}
