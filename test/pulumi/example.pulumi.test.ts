import { cluster, eventually, teeworldsInfo, usePlatform } from '../support';
import { stackOf } from '../support/pulumi/stack';

usePlatform({ install: false });

test('the example project deploys in one go', async () => {
  const { stack } = await stackOf('arena', async () => ({ ...jest.requireActual('../../examples/pulumi') }));
  const { outputs } = await stack.up();
  expect(outputs).toMatchObject({ readyArenas: { value: 3 }, namespace: { value: expect.stringMatching(/^games-/) } });
  const answer = await eventually(() => teeworldsInfo(cluster.nodeIP, outputs.worldPort.value));
  expect(answer).toMatchObject({ map: 'arena' });
  await stack.destroy();
}, 400_000);
