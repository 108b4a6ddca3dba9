import { type ContainerRecreateRequest, ContainerRecreateRequests } from '../../api/container-recreate';
import { suppliedFieldErrors, targetErrors } from '../../api/container-recreate/validation';
import { Pods } from '../../api/kubernetes/resources';
import { NODE_WORK_WEBHOOKS } from '../../api/platform/workload-manager';
import type { Kind } from '../../api/schema/kind';
import { admissionErrorsOf } from '../../api/schema/validate';
import { registerRecreateRequests } from '../../controllers/container-recreate';
import { registerImagePulls, registerPreDownload } from '../../controllers/image-pull';
import { registerProbeMarkers } from '../../controllers/probes';
import type { Manager } from '../../runtime/manager';
import { watchNodes } from '../../runtime/node-caches';

/** Registers the workload manager's side of image pulls, container recreation and probes, which the daemons execute. */
export function registerDaemonControllers(manager: Manager): void {
  for (const webhook of NODE_WORK_WEBHOOKS) {
    manager.admit(webhook, async ({ object, before }) => {
      const errors = admissionErrorsOf(webhook.resource as Kind, object, before);
      if (errors.length > 0 || before || webhook.resource !== ContainerRecreateRequests) return { errors };
      const request = object as ContainerRecreateRequest;
      const pod = await manager.kubeWithoutLease.get(Pods, {
        namespace: object.metadata?.namespace,
        name: request.spec.podName,
      });
      return { errors: [...suppliedFieldErrors(request), ...targetErrors(request, pod)] };
    });
  }

  // NodeImages and NodePodProbes are cluster-scoped, so managers limited to one namespace would overwrite each other.
  if (manager.namespace) return;
  const view = watchNodes(manager);
  registerImagePulls(manager, view);
  registerPreDownload(manager);
  registerRecreateRequests(manager, view.daemons);
  registerProbeMarkers(manager, view);
}
