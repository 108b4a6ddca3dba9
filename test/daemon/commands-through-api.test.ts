import { commandsThroughApi } from '../../lib/daemon/probes/commands-through-api';
import { ExecStartError } from '../../lib/daemon/probes/start-failures';
import { runInPod } from '../../lib/runtime/kube/exec';

jest.mock('../../lib/runtime/kube/exec');
jest.useFakeTimers();

/** The result of a probe with a timeout of 1 s, whose connection opens and whose command ends at these times. */
async function probe(openMs: number, endMs: number) {
  jest.mocked(runInPod).mockImplementation(
    (_kube, _pod, { onOpen, signal }) =>
      new Promise((resolve, reject) => {
        signal.addEventListener('abort', () => reject(new Error('closed')));
        setTimeout(onOpen!, openMs);
        setTimeout(() => resolve({ status: 'Success' }), endMs);
      }),
  );
  const after = (ms: number, callback: () => void) => clearTimeout.bind(null, setTimeout(callback, ms));
  const run = commandsThroughApi({ clock: { after } } as any)({ metadata: { name: 'a-0' } } as any, 'game');
  const result = run(['true'], 1).catch((error) => error);
  await jest.runAllTimersAsync();
  return result;
}

test("a slow API server does not count against a command's timeout", async () => {
  expect(await probe(5000, 5500)).toMatchObject({ succeeded: true });
  expect(await probe(5000, 6500)).toMatchObject({ succeeded: false, message: 'command timed out after 1 s' });
});

test('a connection that never opens is no verdict on the game', async () => {
  expect(await probe(60_000, 60_001)).toBeInstanceOf(ExecStartError);
});
