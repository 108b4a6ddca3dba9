import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { ContainerRecreateRequests } from '../../api/container-recreate';
import { ImagePullJobs } from '../../api/image-pull/image-pull-job';
import type { Resource } from '../../api/kubernetes/object';
import { CLUSTERS } from '../../api/platform/clusters';
import { DAEMON } from '../../api/platform/daemon';
import { type InstallMode, servedIn } from '../../api/platform/install-mode';
import { objectsIn } from './objects';
import type { GamePlatformProps } from './props';

export function hasDaemon({ daemon, cluster = 'generic' }: GamePlatformProps): boolean {
  return Boolean(daemon ?? CLUSTERS[cluster].socket);
}

/** Fails synthesis if the app has objects that need the node daemon, but no platform that runs one. */
export function rejectDaemonFeatures(platform: Construct, mode: InstallMode): void {
  let known: { size: number; errors: string[] } | undefined;
  platform.node.addValidation({
    validate: () => {
      // cdk8s validates the whole app once per chart, so reuse the result unless objects were added.
      const objects = objectsIn(platform.node.root);
      if (known?.size !== objects.length) known = { size: objects.length, errors: errorsAmong(objects, mode) };
      return known.errors;
    },
  });
}

function errorsAmong(objects: readonly ApiObject[], mode: InstallMode): string[] {
  // If any platform of the app has a daemon, the objects may be meant for that platform's cluster.
  if (objects.some(({ kind, name }) => kind === 'DaemonSet' && name === DAEMON.daemonSet)) return [];
  return objects.flatMap((object) => {
    const is = (kind: Resource): boolean => object.apiGroup === servedIn(mode, kind).group && object.kind === kind.kind;
    const path = ((object.node.id === 'Resource' && object.node.scope) || object).node.path;
    return [ImagePullJobs, ContainerRecreateRequests].some(is)
      ? [
          `${path}: this ${object.kind} needs the node daemon, and the GamePlatform has none; remove it, or give the platform a daemon`,
        ]
      : [];
  });
}
