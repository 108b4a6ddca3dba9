import './manager/small-heap';
import { WORKLOAD_MANAGER } from '../api/platform/workload-manager';
import { registerCrdGuard } from '../controllers/platform';
import { gameContainerMutator, gamePodMutator, prioritiseOpsStateChanges } from '../controllers/game-server';
import { registerNetworkMutator } from '../controllers/network';
import { occupancyCheck } from '../controllers/protection';
import { registerStartOrder, registerStatefulSets } from '../controllers/stateful-set';
import { flag, runManager } from './manager';
import { loadProviderConfig, networkFlags } from './manager/network-settings';
import { registerDaemonControllers } from './manager/daemon-controllers';

runManager(
  WORKLOAD_MANAGER,
  (manager, flags, standDown) => {
    const config = loadProviderConfig(flags['provider-config']);
    registerStatefulSets(manager, {
      mutators: [
        gameContainerMutator,
        gamePodMutator(manager),
        registerNetworkMutator(manager, { config }),
        registerStartOrder(manager),
      ],
      isOccupied: occupancyCheck(manager),
      workers: flags['statefulset-workers'],
    });
    prioritiseOpsStateChanges(manager);
    registerDaemonControllers(manager);
    registerCrdGuard(manager, standDown);
  },
  { ...networkFlags, 'statefulset-workers': flag.integer(10, 'StatefulSets that are worked on at once.') },
);
