import { Semaphore } from '../../lib/support/semaphore';

const settled = () => new Promise((resolve) => setImmediate(resolve));

function jobsOn(semaphore: Semaphore, count: number) {
  const started: { index: number; resolve: () => void; reject: (error: Error) => void }[] = [];
  for (let index = 0; index < count; index++) {
    const job = () => new Promise<void>((resolve, reject) => started.push({ index, resolve, reject }));
    semaphore.run(job).catch(() => {});
  }
  return { started, order: () => started.map(({ index }) => index) };
}

test('starts waiting jobs in order, when a job ends or fails', async () => {
  const { started, order } = jobsOn(new Semaphore(2), 5);
  await settled();
  expect(order()).toEqual([0, 1]);
  started[1].resolve();
  started[0].reject(new Error('failed'));
  await settled();
  expect(order()).toEqual([0, 1, 2, 3]);
});

test('follows a limit that changes', async () => {
  let limit = 1;
  const { started, order } = jobsOn(new Semaphore(() => limit), 5);
  limit = 3;
  started[0].resolve();
  await settled();
  expect(order()).toEqual([0, 1, 2, 3]);
});
