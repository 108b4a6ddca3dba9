import './manager/small-heap';
import { WORKLOAD_MANAGER } from '../api/platform/workload-manager';
import { registerCrdGuard } from '../controllers/platform';
import { gameContainerShaping, gamePodShaping, giveWayToOpsStates } from '../controllers/game-server';
import { registerNetworkShaping } from '../controllers/network';
import { occupiedServers } from '../controllers/protection';
import { registerStartOrder, registerStatefulSets } from '../controllers/stateful-set';
import { flag, runManager } from './manager';
import { loadProviderConfig, networkFlags } from './manager/network-settings';
import { registerDaemonControllers } from './manager/daemon-controllers';

runManager(
  WORKLOAD_MANAGER,
  (manager, flags, standDown) => {
    const config = loadProviderConfig(flags['provider-config']);
    registerStatefulSets(manager, {
      steps: [
        gameContainerShaping,
        gamePodShaping(manager),
        registerNetworkShaping(manager, { config }),
        registerStartOrder(manager),
      ],
      objects: occupiedServers(manager),
      workers: flags['statefulset-workers'],
    });
    giveWayToOpsStates(manager);
    registerDaemonControllers(manager);
    registerCrdGuard(manager, standDown);
  },
  { ...networkFlags, 'statefulset-workers': flag.integer(10, 'StatefulSets that are worked on at once.') },
);
