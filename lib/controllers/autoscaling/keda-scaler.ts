import { GameServerSets } from '../../api/game-server-set';
import { lazyGrpcServer } from '../../runtime/grpc/lazy-server';
import { listen, type ListenAddress } from '../../runtime/listener';
import type { Manager } from '../../runtime/manager';
import type { ScalerInputs } from './keda-handler';

export interface KedaOptions extends ScalerInputs {
  /** The address to listen on. Undefined turns the scaler off. */
  readonly address: ListenAddress | undefined;
}

/** Serves KEDA's external scaler API on every replica of the manager. */
export function registerKedaScaler(manager: Manager, options: KedaOptions): void {
  const { address } = options;
  if (!address) return;
  const sets = manager.watch(GameServerSets);
  // The port is open by default, but most clusters have no KEDA.
  const server = lazyGrpcServer(async () => (await import('./keda-handler.js')).kedaHandler(sets, options));
  manager.whileRunning(async () => void (await listen(server, 'scaler', address, manager.log)));
}
