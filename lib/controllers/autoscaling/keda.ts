import { GameServerSets } from '../../api/game-server-set';
import { keyOf } from '../../api/kubernetes/object';
import { Services } from '../../api/kubernetes/resources';
import { GAME_MANAGER, KEDA_SERVICE, SCALER_PORT } from '../../api/platform/game-manager';
import { isSelecting, selectorOf } from '../../api/platform/process';
import { OPENKRUISE_GAME } from '../../api/platform/rivals';
import { lazyGrpcServer } from '../../runtime/grpc/lazy-server';
import { listen, type ListenAddress } from '../../runtime/listener';
import type { Manager } from '../../runtime/manager';
import type { StandDown } from '../../runtime/stand-down';
import { sameJson } from '../../support/equality';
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

/**
 * Points the address that ScaledObjects name at whichever game manager serves. The Service is in no manifest, since
 * applying it would cut OpenKruiseGame's scaler off.
 */
export function keepKedaService(manager: Manager, standDown: StandDown): void {
  const ref = { namespace: manager.ownNamespace, name: KEDA_SERVICE };
  const services = manager.watch(Services, { namespace: ref.namespace, fieldSelector: `metadata.name=${ref.name}` });
  const wake = standDown.runOnEveryReplica('keda-service', async () => {
    const found = services.get(keyOf(ref));
    const theirs = standDown.active.find(({ rival }) => rival === OPENKRUISE_GAME)?.workload;
    // Where OpenKruiseGame is installed after us, the Service keeps our selector, or has both and selects nothing.
    const handedBack = isSelecting(found, GAME_MANAGER) ? theirs?.spec?.selector.matchLabels : undefined;
    const selector = standDown.active.length === 0 ? selectorOf(GAME_MANAGER) : handedBack;
    if (!selector || sameJson(selector, found?.spec?.selector)) return;
    const ports = [{ port: SCALER_PORT, targetPort: SCALER_PORT, protocol: 'TCP' }];
    const metadata = { name: ref.name, resourceVersion: found?.metadata.resourceVersion };
    // An apply, since RBAC can limit that to one name and cannot so limit a create.
    await manager.kubeWithoutLease.patch(
      Services,
      ref,
      { metadata, spec: { selector, ports } },
      { type: 'apply', force: true },
    );
  });
  services.onChange(wake);
}
