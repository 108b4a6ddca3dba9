import type { Pod } from 'kubernetes-types/core/v1';
import type { KubeObject, Stored } from '../../api/kubernetes/object';
import { DaemonSets, Deployments, Leases, Pods } from '../../api/kubernetes/resources';
import { formatSelector } from '../../api/kubernetes/selector';
import { DAEMON } from '../../api/platform/daemon';
import { GAME_MANAGER } from '../../api/platform/game-manager';
import { BESIDE_OPENKRUISE, type InstallMode, STANDALONE } from '../../api/platform/install-mode';
import { MANAGERS } from '../../api/platform/managers';
import { managerIn, rivalsIn } from '../../api/platform/placement';
import { PROBER } from '../../api/platform/prober';
import { type ManagerDefinition, selectorOf } from '../../api/platform/process';
import {
  activeRivals,
  OPENKRUISE_DAEMON,
  OPENKRUISE_GAME,
  OPENKRUISE_MANAGER,
  type Rival,
  RIVALS,
} from '../../api/platform/rivals';
import { WORKLOAD_MANAGER } from '../../api/platform/workload-manager';
import { Crds, isOfPlatform, PART_OF } from '../../api/schema/crd';
import {
  type ComponentHealth,
  daemonHealth,
  type Health,
  managerHealth,
  rivalHealth,
  withRivals,
} from '../../explain/platform';
import { findRivals } from '../../runtime/installation';
import type { Kube } from '../../runtime/kube/client';
import { ifAllowed } from '../../runtime/kube/error';
import type { Manifest } from '../manifests';

export const PLATFORM_SELECTOR = formatSelector({ matchLabels: PART_OF });

/** Whether applying the object could overwrite a part of OpenKruise or OpenKruiseGame. Hub and agent objects cannot. */
export function sharesKruiseNames(object: KubeObject): boolean {
  const isManagers = MANAGERS.some(({ namespace }) => namespace === object.metadata?.namespace);
  return isOfPlatform(object) && (object.kind === Crds.kind || isManagers);
}

/** The install mode of the platform in these manifests, or undefined if they do not show it. */
export function modeOfPlatform(manifests: readonly Manifest[]): InstallMode | undefined {
  const objects = manifests.map(({ object }) => object).filter(isOfPlatform);
  return [BESIDE_OPENKRUISE, STANDALONE].find(({ workloadGroup, workloadNamespace }) =>
    objects.some(({ kind, metadata }) =>
      kind === Crds.kind
        ? String(metadata?.name).endsWith(`.${workloadGroup}`)
        : metadata?.namespace === workloadNamespace,
    ),
  );
}

/** The pods of one of the platform's processes. */
export function podsOf(kube: Kube, { namespace, entry }: { namespace: string; entry: string }): Promise<Stored<Pod>[]> {
  return kube.list(Pods, { namespace, labelSelector: formatSelector({ matchLabels: selectorOf({ entry }) }) });
}

export async function readHealth(kube: Kube, nowMs: number): Promise<ComponentHealth[]> {
  const { mode } = kube;
  const rivals = ifAllowed(findRivals(kube, RIVALS));
  /** `counterpart` is the OpenKruise component that does the same work if ours is not installed. */
  const withOthers = async (own: Promise<Health>, ofPart: readonly Rival[], counterpart: Rival): Promise<Health> => {
    const [health, found = []] = await Promise.all([own, rivals]);
    const active = activeRivals(found, nowMs).filter(({ rival }) => ofPart.includes(rival));
    const other = health.state === 'absent' && active.length > 0 && found.find(({ rival }) => rival === counterpart);
    return other ? rivalHealth(other, nowMs) : withRivals(health, active);
  };
  const elected = async (
    process: Pick<ManagerDefinition, 'entry' | 'namespace' | 'deployment' | 'lease'>,
  ): Promise<Health> => {
    const { namespace } = process;
    const [deployment, lease, pods] = await Promise.all([
      kube.get(Deployments, { namespace, name: process.deployment }),
      kube.get(Leases, { namespace, name: process.lease }),
      podsOf(kube, process),
    ]);
    return managerHealth({ deployment, lease, pods, nowMs });
  };
  const manager = (standalone: ManagerDefinition, counterpart: Rival): Promise<Health> => {
    const definition = managerIn(mode, standalone);
    return withOthers(elected(definition), definition.rivals, counterpart);
  };
  const daemon = async (): Promise<Health> => {
    const namespace = mode.workloadNamespace;
    const daemonSet = await kube.get(DaemonSets, { namespace, name: DAEMON.daemonSet });
    const pods = daemonSet?.status?.numberUnavailable ? await podsOf(kube, { ...DAEMON, namespace }) : [];
    return daemonHealth(daemonSet, pods, nowMs);
  };
  // A platform has either the daemon or the prober.
  const prober = await ifAllowed(elected(PROBER));
  const hasProber = !!prober && prober.state !== 'absent' && (await ifAllowed(daemon()))?.state === 'absent';
  const parts = [
    ['workload-manager', manager(WORKLOAD_MANAGER, OPENKRUISE_MANAGER)],
    ['game-manager', manager(GAME_MANAGER, OPENKRUISE_GAME)],
    [
      hasProber ? 'prober' : 'daemon',
      withOthers(hasProber ? Promise.resolve(prober) : daemon(), rivalsIn(mode, DAEMON.rivals), OPENKRUISE_DAEMON),
    ],
  ] as const;
  const unknown = { state: 'unknown', message: 'you may not read its namespace' } as const;
  return Promise.all(parts.map(async ([name, read]) => ({ name, ...((await ifAllowed(read)) ?? unknown) })));
}
