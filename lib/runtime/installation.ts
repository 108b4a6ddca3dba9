import { KINDS } from '../api/kinds';
import { keyOf } from '../api/kubernetes/object';
import { MutatingWebhooks, ValidatingWebhooks } from '../api/kubernetes/resources';
import { holdsNamespace } from '../api/platform/crd-guard';
import { installMode, servedIn, STANDALONE } from '../api/platform/install-mode';
import { rivalsIn } from '../api/platform/placement';
import {
  type FoundRival,
  isForeign,
  isInstalledIn,
  OPENKRUISE,
  type Rival,
  RIVALS,
  STAND_DOWN_REMEDY,
  titleOf,
  UNDO_APPLY,
} from '../api/platform/rivals';
import { CRD_GUARD } from '../api/platform/workload-manager';
import { crdNameOf, Crds, isOfPlatform } from '../api/schema/crd';
import { StatefulSets } from '../api/stateful-set';
import { firstFew } from '../support/wording';
import type { Kube } from './kube/client';
import { ifAllowed } from './kube/error';

/** Looks in every namespace. If the user may not, it looks only in each rival's default namespace. */
export async function findRivals(kube: Kube, rivals: readonly Rival[]): Promise<FoundRival[]> {
  const lists = rivals.map(async (rival) => {
    const everywhere = await ifAllowed(kube.list(rival.resource, { fieldSelector: `metadata.name=${rival.name}` }));
    const workloads = everywhere ?? [await kube.get(rival.resource, rival)].filter((usual) => usual !== undefined);
    const isMoved = workloads.some(({ metadata }) => metadata.namespace !== rival.namespace);
    const webhooks = isMoved ? await ifAllowed(kube.get(MutatingWebhooks, { name: rival.webhooks })) : undefined;
    return workloads
      .filter(({ metadata }) => isInstalledIn(rival, metadata.namespace, webhooks))
      .map((workload) => ({ rival, workload }));
  });
  return (await Promise.all(lists)).flat();
}

/** The workloads of OpenKruise and OpenKruiseGame that the cluster has. */
export async function findForeign(kube: Kube): Promise<FoundRival[]> {
  return (await findRivals(kube, RIVALS)).filter(isForeign);
}

/** A refusal message, ending with `advice`, if OpenKruise or OpenKruiseGame is installed or has left its CRDs. */
export async function foreignInstall(kube: Kube, advice: string): Promise<string | undefined> {
  const [workloads, ...crds] = await Promise.all([
    findRivals(kube, rivalsIn(kube.mode, RIVALS)),
    ...KINDS.map((kind) => kube.get(Crds, { name: crdNameOf(kube.served(kind)) })),
  ]);
  const theirs = [
    ...workloads.filter(isForeign).map(titleOf),
    ...crds.flatMap((crd) => (crd && !isOfPlatform(crd) ? `${Crds.kind} ${crd.metadata.name}` : [])),
  ];
  if (theirs.length === 0) return undefined;
  return `OpenKruise or OpenKruiseGame is installed here: found ${firstFew(theirs)}. Nothing was changed; ${advice}`;
}

const STAY_HINT = "To stay on OpenKruiseGame, deploy only games, made with target: 'OpenKruiseGame'";

/** The reason why a platform of the client's install mode may not be applied to the cluster, if there is one. */
export async function platformRefusal(kube: Kube): Promise<string | undefined> {
  const remedy = kube.mode.besideOpenKruise
    ? 'Run `shardkit adopt` to take over; see docs/differences.md'
    : STAND_DOWN_REMEDY;
  return (
    (await foreignInstall(kube, `this platform would replace their CRDs. ${remedy}. ${STAY_HINT}`)) ?? modeChange(kube)
  );
}

/** Refuses a change of install mode, which would leave the pods of the other mode's workloads without a controller. */
export async function modeChange(kube: Kube): Promise<string | undefined> {
  const { besideOpenKruise } = kube.mode;
  const others = { ...servedIn(installMode(!besideOpenKruise), StatefulSets) };
  const crd = await kube.get(Crds, { name: crdNameOf(others) });
  if (!crd || !isOfPlatform(crd)) return undefined;
  if (!besideOpenKruise) {
    return (
      "this cluster's platform has besideOpenKruise. Nothing was changed; keep the prop, " +
      `or delete the sets and the CRD ${crd.metadata.name} first`
    );
  }
  // A platform that was applied over OpenKruise has left its label on OpenKruise's CRD.
  if ((await findRivals(kube, OPENKRUISE)).some(isForeign)) {
    // Beside OpenKruise the manager shares nothing with it, and so would stop guarding what still has that label.
    return holdsNamespace(await kube.get(ValidatingWebhooks, { name: CRD_GUARD }), STANDALONE.workloadNamespace)
      ? `a platform without besideOpenKruise was applied over OpenKruise. Nothing was changed. ${UNDO_APPLY}`
      : undefined;
  }
  const names = (await kube.list(others)).map(({ metadata }) => keyOf(metadata));
  if (names.length === 0) return undefined;
  return `a platform without besideOpenKruise runs ${firstFew(names)}. Nothing was changed; leave the prop out, or delete them first`;
}
