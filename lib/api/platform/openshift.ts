// OpenShift admits a pod only if it fits a SecurityContextConstraints (SCC) that its creator or its service account may use.
import type { Container, Namespace, PodTemplateSpec } from 'kubernetes-types/core/v1';
import { resource } from '../kubernetes/resources';

export const SecurityContextConstraints = resource(
  'security.openshift.io/v1',
  'SecurityContextConstraints',
  'securitycontextconstraints',
  'Cluster',
);

/** On a pod: the one SCC that may admit it. */
export const REQUIRED_SCC = 'openshift.io/required-scc';

/** The ids that the default SCC allows in a namespace. */
export interface NamespaceIds {
  readonly firstUser: number;
  readonly lastUser: number;
  readonly fsGroup: number;
}

export function namespaceIdsOf({ metadata }: Namespace): NamespaceIds | undefined {
  const annotations = metadata?.annotations ?? {};
  // A range is written `first/size` or `first-last`.
  const [, first, separator, second] =
    /^(\d+)([/-])(\d+)/.exec(annotations['openshift.io/sa.scc.uid-range'] ?? '') ?? [];
  if (!first) return undefined;
  const [fsGroup = first] = /^\d+/.exec(annotations['openshift.io/sa.scc.supplemental-groups'] ?? '') ?? [];
  const lastUser = separator === '/' ? Number(first) + Number(second) - 1 : Number(second);
  return { firstUser: Number(first), lastUser, fsGroup: Number(fsGroup) };
}

/**
 * Replaces the users and the `fsGroup` that the namespace does not allow. Root stays, since a game that asks for it would
 * not work without. So does all of a pod that names an SCC of its own.
 */
export function withNamespaceIds<T extends PodTemplateSpec>(pod: T, ids: NamespaceIds | undefined): T {
  const { metadata, spec } = pod;
  if (!ids || !spec || metadata?.annotations?.[REQUIRED_SCC]) return pod;
  const withUser = <Context extends { runAsUser?: number }>(context: Context | undefined): Context | undefined =>
    context?.runAsUser && (context.runAsUser < ids.firstUser || context.runAsUser > ids.lastUser)
      ? { ...context, runAsUser: ids.firstUser }
      : context;
  const fitted = (one: Container): Container => ({ ...one, securityContext: withUser(one.securityContext) });
  const own = withUser(spec.securityContext);
  return {
    ...pod,
    spec: {
      ...spec,
      securityContext: own?.fsGroup === undefined ? own : { ...own, fsGroup: ids.fsGroup },
      containers: spec.containers.map(fitted),
      initContainers: spec.initContainers?.map(fitted),
    },
  };
}
