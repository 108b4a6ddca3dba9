import { declarerOf, LAST_APPLIED, TAKEN_FROM } from '../../../lib/hub/agent/owners';
import { refusalOf } from '../../../lib/hub/agent/refusals';
import { KubeError } from '../../../lib/runtime/kube/error';

const by = (manager: string, operation = 'Update', field = 'replicas') => ({
  managedFields: [{ manager, operation, fieldsV1: { 'f:spec': { [`f:${field}`]: {} } } }],
});
const noted = (key: string, value: unknown) => ({ annotations: { [key]: JSON.stringify(value) } });
const taken = noted(TAKEN_FROM, { 'spec.replicas': 'Flux' });

test.each([
  { rule: "Argo CD's client-side apply", metadata: by('argocd-controller'), owner: 'Argo CD' },
  { rule: 'Flux', metadata: by('helm-controller'), owner: 'Flux' },
  { rule: 'our Pulumi components', metadata: by('shardkit-pulumi', 'Apply'), owner: 'Pulumi' },
  { rule: "Pulumi's own manager", metadata: by('pulumi-kubernetes-1a2b3c4d', 'Apply'), owner: 'Pulumi' },
  { rule: 'our deploy command', metadata: by('shardkit', 'Apply'), owner: 'shardkit deploy' },
  { rule: 'a server-side apply by anyone', metadata: by('rollout-bot', 'Apply'), owner: 'rollout-bot' },
  { rule: 'not kubectl scale', metadata: by('kubectl'), owner: undefined },
  { rule: 'not the manager that fills the field in', metadata: by('shardkit-game-manager'), owner: undefined },
  { rule: 'not the owner of another field', metadata: by('argocd-controller', 'Apply', 'network'), owner: undefined },
  { rule: 'a manifest last applied', metadata: noted(LAST_APPLIED, { spec: { replicas: 0 } }), owner: 'kubectl apply' },
  { rule: 'not one without the field', metadata: noted(LAST_APPLIED, { spec: {} }), owner: undefined },
  { rule: 'whom the agent took it from', metadata: { ...by('shardkit-agent'), ...taken }, owner: 'Flux' },
  {
    rule: 'nobody, for a spoilt note',
    metadata: { annotations: { [TAKEN_FROM]: '{', [LAST_APPLIED]: '7' } },
    owner: undefined,
  },
])('a field is declared by: $rule', ({ metadata, owner }) => {
  expect(declarerOf(metadata, 'spec.replicas')?.name).toBe(owner);
});

test.each([
  { rule: 'no answer to a read', status: {}, wrote: false, code: 'Unavailable' },
  { rule: 'no answer to a write', status: {}, wrote: true, code: 'Unknown' },
  { rule: 'a timeout inside the API server', status: { code: 504 }, wrote: true, code: 'Unknown' },
  { rule: 'a write that was held back', status: { reason: 'NotLeader' }, wrote: false, code: 'Expired' },
  { rule: 'a write that was refused', status: { code: 403 }, wrote: true, code: 'Forbidden' },
])('$rule is $code', ({ status, wrote, code }) => {
  expect(refusalOf(new KubeError({ ...status, message: 'why' }), wrote).code).toBe(code);
});
