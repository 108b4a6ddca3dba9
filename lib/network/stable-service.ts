import type { ContainerPort, Pod, Service, ServicePort } from 'kubernetes-types/core/v1';
import { sameJson } from '../support/equality';
import { Label } from '../api/game-server/keys';
import type { GameServerSet } from '../api/game-server-set/schema';
import { memberName } from '../api/kubernetes/names';
import { gameContainerIn } from '../api/kubernetes/pods';
import { containersOf } from '../api/probes/quality-validation';

/** On a dedicated server's Service: its ports whose `targetPort` we have changed, such as `7778/UDP`. */
const REDIRECTED = 'shardkit.dev/redirected-ports';

/** The Service that a `DedicatedServer` writes: it has the set's name, and selects its one pod. */
export function isStableService({ metadata, spec }: Service): boolean {
  const { [Label.ownerSet]: set, [Label.podName]: pod } = spec?.selector ?? {};
  return set !== undefined && set === metadata?.name && pod === memberName(set, 0);
}

const slotOf = (port: number, protocol = 'TCP'): string => `${port}/${protocol}`;

/**
 * The merge patch that points each port of the Service at the pod that runs, which may be of an older template.
 * Undefined when it does so already.
 *
 * A `targetPort` by name in the manifest would not do: a running pod's ports cannot be given names, or other ones. The
 * manifest leaves the field out, so no tool that applies it contests our value.
 */
export function retargetingOf(service: Service, set: GameServerSet, pod: Pod | undefined): object | undefined {
  const wanted = containersOf(set.spec)[0]?.ports ?? [];
  const running = gameContainerIn(pod)?.ports ?? [];
  const predecessors = predecessorsOf(wanted, running);
  const before = service.metadata?.annotations?.[REDIRECTED];
  const redirected: string[] = [];
  const ports = service.spec?.ports?.map((entry): ServicePort => {
    const slot = slotOf(entry.port, entry.protocol);
    // A targetPort that the user has set is left alone.
    if (entry.targetPort !== entry.port && !before?.split(',').includes(slot)) return entry;
    // The set is applied a moment before its Service, whose port is then in no template.
    const present = running.find(({ containerPort }) => containerPort === entry.targetPort)?.containerPort;
    const targetPort = predecessors.get(slot) ?? present ?? entry.port;
    if (targetPort !== entry.port) redirected.push(slot);
    return { ...entry, targetPort };
  });
  const after = redirected.join(',') || undefined;
  if (after === before && sameJson(ports, service.spec?.ports)) return undefined;
  return { metadata: { annotations: { [REDIRECTED]: after ?? null } }, spec: { ports } };
}

type Pairing = (wanted: ContainerPort, running: ContainerPort, isOnlyPort: boolean) => boolean;

/** Surest first. Two ports with different names are different things, such as an admin port and a query port. */
const PAIRINGS: readonly Pairing[] = [
  (wanted, running) => !!wanted.name && wanted.name === running.name,
  (wanted, running) => wanted.containerPort === running.containerPort,
  (wanted, running, isOnlyPort) => !wanted.name || !running.name || isOnlyPort,
];

/** For each port of the template, by its slot, the number that it has in the running pod. */
function predecessorsOf(wanted: readonly ContainerPort[], running: readonly ContainerPort[]): Map<string, number> {
  const found = new Map<string, number>();
  const free = new Set(running);
  for (const pairs of PAIRINGS) {
    for (const port of wanted) {
      const slot = slotOf(port.containerPort, port.protocol);
      const match = [...free].find(
        (one) => (one.protocol ?? 'TCP') === (port.protocol ?? 'TCP') && pairs(port, one, running.length === 1),
      );
      if (!match || found.has(slot)) continue;
      found.set(slot, match.containerPort);
      free.delete(match);
    }
  }
  return found;
}
