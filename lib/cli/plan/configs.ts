import { ConfigMaps, Secrets } from '../../api/kubernetes/resources';
import { configKey, type Configs, configsReadBy } from '../../plan/config-edits';
import type { PlannedSet } from '../../plan/planned-set';
import type { Kube } from '../../runtime/kube/client';
import { ifAllowed } from '../../runtime/kube/error';
import { printWarning } from '../common/print';
import type { Output } from '../common/terminal';
import type { Manifest } from '../manifests';

/** The ConfigMaps and Secrets among some manifests. One without a namespace is in `namespace`. */
export function configsIn(manifests: readonly Manifest[], namespace: string): Configs {
  return new Map(
    manifests.flatMap(({ object }) => {
      const { apiVersion, kind, metadata } = object;
      if (apiVersion !== 'v1' || (kind !== ConfigMaps.kind && kind !== Secrets.kind)) return [];
      return [[configKey(kind, metadata?.namespace || namespace, metadata?.name), object] as const];
    }),
  );
}

/** Reads the live versions of the `wanted` configs that the sets use. A forbidden read gives only a warning. */
export async function readConfigs(
  kube: Kube,
  wanted: Configs,
  sets: readonly PlannedSet[],
  err: Output,
): Promise<Configs> {
  const namespaces = new Map(sets.flatMap((set) => configsReadBy(set).map((key) => [key, set.metadata.namespace])));
  const found = await Promise.all(
    [...wanted].map(async ([key, { kind, metadata }]) => {
      if (!namespaces.has(key)) return [];
      const ref = { namespace: namespaces.get(key), name: metadata!.name! };
      const read = kind === Secrets.kind ? kube.get(Secrets, ref) : kube.get(ConfigMaps, ref);
      const entries = await ifAllowed(read.then((config) => (config ? [[key, config] as const] : [])));
      if (!entries)
        printWarning(err, `you may not get ${key}, so the plan cannot tell whether servers keep an old value`);
      return entries ?? [];
    }),
  );
  return new Map(found.flat());
}
