import { Pods } from '../../../lib/api/kubernetes/resources';
import { api, ApiError, useScope } from '../../support';
import { ACCEPTED, DOUBTED, REFUSED } from './lint-cases';

const scope = useScope({ managers: [] });

async function isAccepted(spec: any) {
  try {
    await api.create(Pods, { metadata: scope.ref('trial'), spec }, { dryRun: 'All' });
    return true;
  } catch (error) {
    if (error instanceof ApiError && [400, 422].includes(error.code)) return false;
    throw error;
  }
}

test('the API server refuses every pod that we refuse', async () => {
  const accepted = [];
  for (const [rule, pod] of REFUSED) if (await isAccepted(pod)) accepted.push(rule);
  expect(accepted).toEqual([]);
});

test('the API server takes every pod that we accept or only warn of', async () => {
  const refused = [];
  for (const [rule, pod] of [...ACCEPTED, ...DOUBTED]) if (!(await isAccepted(pod))) refused.push(rule);
  expect(refused).toEqual([]);
});
