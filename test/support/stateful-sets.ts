import { Label } from '../../lib/api/game-server/keys';
import { findCondition } from '../../lib/api/kubernetes/conditions';
import { Pods } from '../../lib/api/kubernetes/resources';
import { StatefulSets } from '../../lib/api/stateful-set';
import { eventually } from './eventually';
import { expectKstatus } from './kstatus';
import { statefulSetManifest } from './manifests';
import type { TestNamespace } from './namespace';

export type SetOptions = NonNullable<Parameters<typeof statefulSetManifest>[1]> & { rollingUpdate?: object };

/** A Parallel set that may be updated in place. */
export function parallelSet(name: string, { rollingUpdate, spec, podSpec, ...options }: SetOptions = {}) {
  return statefulSetManifest(name, {
    ...options,
    podSpec: { readinessGates: [{ conditionType: 'InPlaceUpdateReady' }], ...podSpec },
    spec: { podManagementPolicy: 'Parallel', updateStrategy: rollingUpdate && { rollingUpdate }, ...spec },
  });
}

export function claimTemplate(storage = '1Gi', storageClassName?: string) {
  const spec = { accessModes: ['ReadWriteOnce'], storageClassName, resources: { requests: { storage } } };
  return { metadata: { name: 'world' }, spec };
}

/** One Advanced StatefulSet, edited as a user edits a manifest. */
export function statefulSet(scope: TestNamespace, name: string, options: SetOptions = {}) {
  const pod = (ordinal: number) => scope.get(Pods, `${name}-${ordinal}`);
  const pods = () => scope.list(Pods, `app=${name}`);
  const get = () => scope.get(StatefulSets, name);

  /** Waits for the state, and returns the status. */
  const becomes = (state: 'ready' | 'reconciling' | 'stalled', cause: object = {}) =>
    eventually(async () => {
      const set = await get();
      expect(expectKstatus(set, state)).toMatchObject(cause);
      return set.status;
    });

  /**
   * Merges `changes` into the options so far, with `rollingUpdate` and `spec` merged one level deeper, and applies
   * them.
   */
  const apply = (changes: SetOptions = {}) => {
    const { rollingUpdate, spec } = options;
    options = { ...options, ...changes, spec: { ...spec, ...changes.spec } };
    if (changes.rollingUpdate) options.rollingUpdate = { ...rollingUpdate, ...changes.rollingUpdate };
    return scope.apply(parallelSet(name, options));
  };

  /** `read` of each pod, by ordinal. */
  const each = async <T>(read: (pod: any) => T): Promise<Record<number, T>> =>
    Object.fromEntries((await pods()).map((one) => [one.metadata.labels[Label.podIndex], read(one)]));

  return {
    pod,
    get,
    becomes,
    apply,
    each,
    settle: async (changes?: SetOptions) => (await apply(changes), becomes('ready')),
    ordinals: async () => Object.keys(await each(() => true)).map(Number),
    uids: () => each((one) => one.metadata.uid as string),
    images: () => each((one) => one.spec.containers[0].image as string),
    states: () => each((one) => one.metadata.labels[Label.lifecycleState] as string),
    label: (ordinal: number, labels: object) => scope.patch(Pods, `${name}-${ordinal}`, { metadata: { labels } }),
    /** Calls back with every version of the set's pods from now on. */
    watch: (onChange: (pod: any, gone: boolean) => void) => scope.watch(Pods, onChange, `app=${name}`),
  };
}

export const conditionOf = (status: any, type: string): any => findCondition(status?.conditions, type);
