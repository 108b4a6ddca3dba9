import type { Pod } from 'kubernetes-types/core/v1';
import { sameJson } from '../../support/equality';
import { errorIf, type FieldError } from '../../support/field-error';
import { containerStatusOf, isActive } from '../kubernetes/pods';
import { duplicateErrors } from '../schema/duplicates';
import { RecreateLabel } from './keys';
import type { ContainerRecreateRequest } from './schema';
import { REQUEST_IS_FIXED } from './schema';

const FILLED_IN = ['statusContext', 'preStop', 'ports'] as const;

export function recreateErrors({ spec }: ContainerRecreateRequest): FieldError[] {
  return duplicateErrors(
    spec.containers.map(({ name }) => name),
    (index) => ['spec', 'containers', index, 'name'],
  );
}

export function recreateChangeErrors(
  request: ContainerRecreateRequest,
  before: ContainerRecreateRequest,
): FieldError[] {
  const asked = ({ spec }: ContainerRecreateRequest): object => ({
    ...spec,
    containers: spec.containers.map(({ name }) => name),
  });
  const labelErrors = [RecreateLabel.podUid, RecreateLabel.nodeName].flatMap((key) => {
    const was = before.metadata?.labels?.[key];
    return errorIf(was && was !== request.metadata?.labels?.[key], ['metadata', 'labels', key], REQUEST_IS_FIXED);
  });
  return [...errorIf(!sameJson(asked(request), asked(before)), ['spec'], REQUEST_IS_FIXED), ...labelErrors];
}

/** What only the manager may write, in a new request. */
export function suppliedFieldErrors({ spec }: ContainerRecreateRequest): FieldError[] {
  return spec.containers.flatMap((container, index) =>
    FILLED_IN.flatMap((field) =>
      errorIf(container[field], ['spec', 'containers', index, field], 'is filled in from the pod; leave it out'),
    ),
  );
}

/** Why a request cannot be carried out on the pod that it names. */
export function targetErrors({ spec }: ContainerRecreateRequest, pod: Pod | undefined): FieldError[] {
  const unfit = (why: string): FieldError[] => [{ path: ['spec', 'podName'], message: `pod "${spec.podName}" ${why}` }];
  if (!pod) return unfit("does not exist; name one of the request's namespace");
  if (!isActive(pod)) return unfit('has ended or is being deleted');
  if (!pod.spec?.nodeName) return unfit('has no node yet; try again once it runs');
  if (pod.spec.restartPolicy === 'Never') return unfit('has restartPolicy Never, so nothing would start again');
  const known = pod.spec.containers.map(({ name }) => name);
  return spec.containers.flatMap(({ name }, index) => {
    const path = ['spec', 'containers', index, 'name'];
    if (!known.includes(name)) return [{ path, message: `must be one of ${known.join(', ')}, got "${name}"` }];
    return errorIf(
      !containerStatusOf(pod, name)?.containerID,
      path,
      `"${name}" has not started; try again once it has`,
    );
  });
}
