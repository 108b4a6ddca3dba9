import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import type { Namespace } from 'kubernetes-types/core/v1';
import type { PriorityClass } from 'kubernetes-types/scheduling/v1';
import { GAME_MANAGER } from '../../api/processes/game-manager';
import { SECRET_COPY_RIGHTS, SECRET_READ_RIGHTS, WORKLOAD_MANAGER } from '../../api/processes/workload-manager';
import { PULL_SECRET_NAMESPACE } from '../../api/pulls';
import { formatProviderConfig, providerConfig } from '../../network/config';
import { networkRights } from '../../network/rights';
import { ControllerImage } from '../controller-image';
import { applyFirst, isOfOurKinds } from './apply-order';
import { checkProps } from './checks';
import { addCrds } from './crds';
import { addDaemon } from './daemon';
import { addManager, addWebhooks, type Manager } from './manager';
import { addMonitoring } from './monitoring';
import { addNetworkPolicy } from './network-policy';
import { addObject, isFoundation, KEPT, objectsIn, SYNC_WAVE, Wave } from './objects';
import type { PlatformSettings } from './process-pod';
import type { GamePlatformProps } from './props';
import { addRole, addUserRoles } from './rbac';
import { refuseWhatNeedsDaemon } from './without-daemon';

const PRIORITY_CLASS = 'shardkit-critical';

/** All that a cluster needs to run game servers: the CRDs, the controllers and their rights. One per cluster. */
export class GamePlatform extends Construct {
  constructor(scope: Construct, id: string, props: GamePlatformProps = {}) {
    super(scope, id);
    checkProps(this, props);
    const other = Chart.of(this)
      .node.findAll()
      .find((node) => node instanceof GamePlatform && node !== this);
    if (other)
      throw new Error(
        `${this.node.path}: a cluster takes one GamePlatform, and this chart has ${other.node.path}; remove one`,
      );
    const settings: PlatformSettings = {
      ...props,
      image: props.image ?? ControllerImage.inline(),
      priorityClassName: props.priorityClassName ?? PRIORITY_CLASS,
    };
    const { daemon = true } = props;
    const network = providerConfig(props.network);
    const config = formatProviderConfig(network);
    const managers: Manager[] = [
      { definition: WORKLOAD_MANAGER, props: props.workloadManager ?? {}, providerConfig: config, providerRights: [] },
      {
        definition: GAME_MANAGER,
        props: props.gameManager ?? {},
        providerConfig: config,
        providerRights: networkRights(network),
        ownArgs: [
          ...(props.healthyNodeConditions?.length
            ? [`--healthy-node-conditions=${props.healthyNodeConditions.join(',')}`]
            : []),
          ...(props.maxBackupJobs ? [`--max-backup-jobs=${props.maxBackupJobs}`] : []),
        ],
      },
    ];

    // Objects come out in the order in which they are added, which is the order in which to apply them.
    addNamespace(this, WORKLOAD_MANAGER.namespace, daemon ? 'privileged' : 'restricted');
    addNamespace(this, GAME_MANAGER.namespace, 'restricted');
    addNamespace(this, PULL_SECRET_NAMESPACE, 'restricted');
    if (props.crds ?? true) addCrds(this);
    if (props.priorityClassName === undefined) addPriorityClass(this);
    addUserRoles(this);
    addRole(
      this,
      WORKLOAD_MANAGER,
      { name: 'shardkit-pull-secret-copies', namespace: PULL_SECRET_NAMESPACE },
      SECRET_COPY_RIGHTS,
    );
    if (daemon) addRole(this, WORKLOAD_MANAGER, { name: 'shardkit-pull-secret-sources' }, SECRET_READ_RIGHTS);
    for (const manager of managers) {
      const part = new Construct(this, manager.definition.entry);
      if (props.networkPolicies) addNetworkPolicy(part, manager.definition, props.networkPolicies);
      addManager(part, settings, manager);
    }
    if (daemon) addDaemon(new Construct(this, 'daemon'), settings, daemon === true ? {} : daemon);
    else refuseWhatNeedsDaemon(this);
    for (const { definition } of managers) addWebhooks(this, definition);
    if (props.monitoring) addMonitoring(this, props.monitoring);

    for (const object of objectsIn(this)) {
      object.metadata.addAnnotation(SYNC_WAVE, isFoundation(object) ? Wave.foundation : Wave.platform);
    }
    applyFirst(this, isOfOurKinds);
  }
}

function addNamespace(scope: Construct, name: string, podSecurity: 'restricted' | 'privileged'): void {
  addObject<Namespace>(scope, {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': podSecurity }, annotations: KEPT },
  });
}

/** The built-in `system-` classes need a quota outside kube-system on some clouds. This is the highest other value. */
function addPriorityClass(scope: Construct): void {
  addObject<PriorityClass>(scope, {
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: PRIORITY_CLASS },
    value: 1_000_000_000,
    description: 'Keeps the controllers of game servers running on a full cluster.',
  });
}
