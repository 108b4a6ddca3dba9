import type { GameServerSet, ServiceQuality } from '../../../api/game-server-set';
import { Label } from '../../../api/game-server/keys';
import type { Stored } from '../../../api/kubernetes/object';
import type { MarkerProbe, MarkerSpec } from '../../../api/probes/pod-probe-marker';
import { containersOf, playersErrors, qualityProbeErrors } from '../../../api/probes/quality-validation';

export function conditionTypeOf(quality: Pick<ServiceQuality, 'name'>): string {
  return `game.kruise.io/${quality.name}`;
}

/** Returns a set's service qualities. If two have the same name, only the first is kept. */
export function qualitiesOf({ spec: { serviceQualities: all = [] } }: GameServerSet): ServiceQuality[] {
  return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
}

export function isProbed({ spec }: GameServerSet): boolean {
  return Boolean(spec.serviceQualities?.length || spec.shardkit?.players);
}

/** Returns the marker spec that a set needs, if any. An invalid probe is left out, so that the others still run. */
export function markerSpecOf(set: Stored<GameServerSet>): MarkerSpec | undefined {
  const containers = containersOf(set.spec);
  const first = containers[0]?.name;
  if (first === undefined) return undefined;
  const probes = qualitiesOf(set)
    .filter((quality) => qualityProbeErrors(quality, containers).length === 0)
    .map((quality) => probeOf(quality, first));
  const query = set.spec.shardkit?.players;
  const players = query && playersErrors(query, containers).length === 0 ? query : undefined;
  if (probes.length === 0 && !players) return undefined;
  return {
    selector: { matchLabels: { [Label.ownerSet]: set.metadata.name } },
    probes,
    shardkit: players && { players },
  };
}

function probeOf(quality: ServiceQuality, firstContainer: string): MarkerProbe {
  const { name, containerName, exec, httpGet, tcpSocket } = quality;
  return {
    name,
    containerName: containerName || firstContainer,
    podConditionType: conditionTypeOf(quality),
    probe: {
      exec,
      httpGet,
      tcpSocket,
      initialDelaySeconds: quality.initialDelaySeconds || 10,
      timeoutSeconds: quality.timeoutSeconds || 5,
      periodSeconds: quality.periodSeconds || 3,
      successThreshold: quality.successThreshold || 1,
      failureThreshold: quality.failureThreshold || 3,
    },
  };
}
