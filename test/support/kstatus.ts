import { findCondition } from '../../lib/api/kubernetes/conditions';

/**
 * Asserts that an object's conditions keep the kstatus rules for its current generation, and that they say `state`.
 * Returns the `Ready` condition, for a look at its reason and message.
 */
export function expectKstatus({ metadata, status }: any, state: 'ready' | 'reconciling' | 'stalled') {
  const conditions: any[] = status?.conditions ?? [];
  const ready = findCondition(conditions, 'Ready');
  const types = conditions.map(({ type }) => type);
  expect({
    observedGeneration: status?.observedGeneration,
    Ready: ready,
    Reconciling: findCondition(conditions, 'Reconciling')?.status,
    Stalled: findCondition(conditions, 'Stalled')?.status,
  }).toMatchObject({
    observedGeneration: metadata.generation,
    Ready: { status: state === 'ready' ? 'True' : 'False' },
    Reconciling: state === 'reconciling' ? 'True' : undefined,
    Stalled: state === 'stalled' ? 'True' : undefined,
  });
  expect(types).toEqual([...new Set(types)]);
  for (const condition of conditions) {
    expect(condition).toMatchObject({
      observedGeneration: metadata.generation,
      reason: expect.stringMatching(/^[A-Z][A-Za-z0-9]*$/),
      lastTransitionTime: expect.stringMatching(/^\d{4}-.*Z$/),
    });
  }
  return ready;
}
