import { AGE, type Kind } from '../schema/kind';
import { type ContainerRecreateRequest, spec, status } from './schema';
import { recreateChangeErrors, recreateErrors } from './validation';

export type * from './schema';

export const ContainerRecreateRequests: Kind<ContainerRecreateRequest> = {
  group: 'apps.kruise.io',
  version: 'v1beta1',
  olderVersions: ['v1alpha1'],
  kind: 'ContainerRecreateRequest',
  plural: 'containerrecreaterequests',
  namespaced: true,
  shortNames: ['crr'],
  description: 'Restarts containers of a pod, which keeps its node, its address and its volumes.',
  spec,
  status,
  columns: [
    { name: 'PHASE', type: 'string', jsonPath: '.status.phase' },
    { name: 'POD', type: 'string', jsonPath: '.spec.podName' },
    { name: 'NODE', type: 'string', jsonPath: '.metadata.labels.crr\\.apps\\.kruise\\.io/node-name' },
    AGE,
  ],
  check: recreateErrors,
  checkChange: recreateChangeErrors,
};
