import './manager/small-heap';
import { WORKLOAD_MANAGER } from '../api/platform/workload-manager';
import { withPodDefaults } from '../api/platform/pod-defaults';
import { registerCrdGuard } from '../controllers/platform';
import { gameContainerMutator, gamePodMutator, prioritiseOpsStateChanges } from '../controllers/game-server';
import { registerNetworkMutator } from '../controllers/network';
import { occupancyCheck } from '../controllers/protection';
import { registerStartOrder, registerStatefulSets } from '../controllers/stateful-set';
import { flag, runManager } from './manager';
import { loadProviderConfig, networkFlags } from './manager/network-settings';
import { podEnvironmentFlags, podEnvironmentOf } from './manager/pod-environment';
import { registerDaemonControllers } from './manager/daemon-controllers';

runManager(
  WORKLOAD_MANAGER,
  (manager, flags, standDown) => {
    const config = loadProviderConfig(flags['provider-config']);
    const { cluster, podDefaults } = podEnvironmentOf(flags);
    registerStatefulSets(manager, {
      podDefaults,
      mutators: [
        gameContainerMutator,
        gamePodMutator(manager, cluster),
        registerNetworkMutator(manager, { config, cluster }),
        registerStartOrder(manager),
        // Last, so that it reaches the containers that the others add.
        { mutate: (pod) => withPodDefaults(pod, podDefaults) },
      ],
      isOccupied: occupancyCheck(manager),
      workers: flags['statefulset-workers'],
    });
    prioritiseOpsStateChanges(manager);
    registerDaemonControllers(manager);
    registerCrdGuard(manager, standDown);
  },
  {
    ...networkFlags,
    ...podEnvironmentFlags,
    'statefulset-workers': flag.integer(10, 'StatefulSets that are worked on at once.'),
  },
);
