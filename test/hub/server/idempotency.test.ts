import { IdempotencyCache } from '../../../lib/hub/server/http/idempotency';
import { systemClock } from '../../../lib/runtime/clock';

test("large results evict the same caller's older ones, and an evicted request does not run again", async () => {
  const [idempotency, large] = [new IdempotencyCache(systemClock), 'x'.repeat(3 * 2 ** 20)];
  const run = jest.fn(async () => large);
  const length = (caller: string, key: string) =>
    idempotency.once(caller, key, [], run).result.then((text) => (text as string).length);
  await length('bo', 'a');
  for (const key of ['a', 'b', 'c']) await length('ada', key);

  await expect(length('ada', 'a')).rejects.toMatchObject({ code: 'Unknown' });
  const kept = await Promise.all([length('ada', 'b'), length('ada', 'c'), length('bo', 'a')]);
  expect(kept).toEqual(Array(3).fill(large.length));
  expect(run).toHaveBeenCalledTimes(4);
});
