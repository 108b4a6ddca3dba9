import type { PodSpec } from 'kubernetes-types/core/v1';
import { errorIf, type FieldError } from '../../support/field-error';
import { allContainersOf } from '../kubernetes/pods';
import { SIDECAR } from './pod';
import { type AgonesSdk, SDK_DEFAULTS } from './schema';

/** The pod template must be valid. */
export function agonesSdkErrors(sdk: AgonesSdk, pod: PodSpec | undefined): FieldError[] {
  const ports = { ...SDK_DEFAULTS, ...sdk };
  const containers = allContainersOf(pod);
  const taken = (field: keyof typeof SDK_DEFAULTS): FieldError[] => {
    const user = containers.find((container) =>
      container.ports?.some((one) => one.containerPort === ports[field] && (one.protocol ?? 'TCP') === 'TCP'),
    );
    return errorIf(user, [field], `is ${ports[field]}, which container ${user?.name} uses; choose another`);
  };
  return [
    ...errorIf(ports.grpcPort === ports.httpPort, ['httpPort'], 'must differ from grpcPort'),
    ...taken('grpcPort'),
    ...taken('httpPort'),
    ...errorIf(
      pod?.hostNetwork,
      [],
      'cannot go with hostNetwork, where any process on the node could end the match; use a SameAsHost port',
    ),
    ...errorIf(
      pod?.dnsPolicy === 'Default',
      [],
      "needs the cluster's DNS to find the game manager; remove dnsPolicy Default",
    ),
    ...errorIf(
      [...containers, ...(pod?.volumes ?? [])].some(({ name }) => name === SIDECAR.name),
      [],
      `adds a container and a volume named ${SIDECAR.name}; rename yours`,
    ),
  ];
}
