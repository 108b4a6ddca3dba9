import { KINDS } from '../../lib/api/kinds';
import { isTrue } from '../../lib/api/kubernetes/conditions';
import { crdOf, Crds } from '../../lib/api/schema/crd';
import { api } from './api';
import { eventually } from './eventually';

export { Crds };

/** Applies CRDs, by default ours, and waits until they are served. */
export async function installCrds(crds: readonly any[] = KINDS.map(crdOf)) {
  await Promise.all(
    crds.map(async (crd) => {
      await api.apply(crd);
      await eventually(async () => isTrue((await api.get(Crds, crd.metadata)).status?.conditions, 'Established'));
      const { group, versions, names } = crd.spec;
      await eventually(() => api.resourceOf({ apiVersion: `${group}/${versions.at(-1).name}`, kind: names.kind }));
    }),
  );
}
