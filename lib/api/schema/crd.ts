import type { Condition } from '../kubernetes/conditions';
import { DNS_LABEL } from '../kubernetes/names';
import type { KubeObject, Resource } from '../kubernetes/object';
import { resource } from '../kubernetes/resources';
import { matchesSelector } from '../kubernetes/selector';
import { type Kind, specSchemaOf } from './kind';
import { type JsonSchema, structuralSchemaOf } from './structural';

export interface CustomResourceDefinition extends KubeObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; labels: Record<string, string> };
  spec: Record<string, unknown>;
}

export interface Crd extends KubeObject {
  spec?: { group?: string; scope?: string; names?: { kind?: string; plural?: string }; versions?: { name?: string }[] };
  status?: { conditions?: Condition[] };
}

export const Crds = resource<Crd>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  'customresourcedefinitions',
  'Cluster',
);

/** Tells our CRDs from those of the same name that a real OpenKruise install owns. */
export const PART_OF = { 'app.kubernetes.io/part-of': 'shardkit' } as const;

/** On a CRD: its kind. Before Kubernetes 1.28 a webhook can pick objects only by label. */
export const KIND_LABEL = 'shardkit.dev/kind';

export function crdNameOf({ plural, group }: Resource): string {
  return `${plural}.${group}`;
}

export function isOfPlatform({ metadata }: KubeObject): boolean {
  return matchesSelector({ matchLabels: PART_OF }, metadata?.labels ?? {});
}

const SCALE = {
  specReplicasPath: '.spec.replicas',
  statusReplicasPath: '.status.replicas',
  labelSelectorPath: '.status.labelSelector',
};

export function crdOf(kind: Kind): CustomResourceDefinition {
  const { group, plural, shortNames, olderVersions = [] } = kind;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: crdNameOf(kind), labels: { ...PART_OF, [KIND_LABEL]: kind.kind } },
    spec: {
      group,
      scope: kind.namespaced ? 'Namespaced' : 'Cluster',
      names: {
        kind: kind.kind,
        listKind: `${kind.kind}List`,
        plural,
        singular: kind.kind.toLowerCase(),
        ...(shortNames && { shortNames }),
      },
      versions: [...olderVersions, kind.version].map((name) => ({
        name,
        served: true,
        storage: name === kind.version,
        // The API server drops an empty list, which would then differ on every apply.
        ...(kind.columns.length > 0 && { additionalPrinterColumns: kind.columns }),
        subresources: { status: {}, ...(kind.scalable && { scale: SCALE }) },
        schema: { openAPIV3Schema: objectSchemaOf(kind) },
      })),
    },
  };
}

function objectSchemaOf(kind: Kind): JsonSchema {
  const { maxNameLength: maxLength } = kind;
  const name = { type: 'string', maxLength, pattern: DNS_LABEL.source };
  return {
    type: 'object',
    description: kind.description,
    ...(!kind.spec.safeParse(undefined).success && { required: ['spec'] }),
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object', ...(maxLength !== undefined && { properties: { name } }) },
      spec: specSchemaOf(kind),
      status: { ...structuralSchemaOf(kind.status), ...(kind.firstStatus && { default: kind.firstStatus }) },
    },
  };
}
