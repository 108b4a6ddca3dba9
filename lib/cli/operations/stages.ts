import type { APIResourceList } from 'kubernetes-types/meta/v1';
import { keyOf, type Ref, type Resource } from '../../api/kubernetes/object';
import { resource } from '../../api/kubernetes/resources';
import { type Crd, Crds, isOfPlatform } from '../../api/schema/crd';
import type { Kube } from '../../runtime/kube/client';
import { hasCode } from '../../runtime/kube/error';
import { type Manifest, ownKindOf, titleOf } from '../manifests';

/** A manifest with its resolved resource, namespace and name. */
export interface ResolvedManifest {
  readonly manifest: Manifest;
  readonly resource: Resource;
  readonly ref: Ref;
}

/** The stages of a deploy, in order. Each stage must be ready before the next begins. */
export interface DeployStages {
  /** Namespaces and CRDs. */
  readonly foundation: readonly ResolvedManifest[];
  readonly platform: readonly ResolvedManifest[];
  /** The objects that pods refer to, then the rest in file order. */
  readonly games: readonly ResolvedManifest[];
}

const REFERRED_TO = [
  'ServiceAccount',
  'Secret',
  'ConfigMap',
  'PriorityClass',
  'StorageClass',
  'ResourceQuota',
  'LimitRange',
];

export function placeOf(manifest: Manifest): string {
  return `${manifest.file}:${manifest.lineOf([])}: ${titleOf(manifest)}`;
}

export function stagesOf(items: readonly ResolvedManifest[]): DeployStages {
  const seen = new Map<string, Manifest>();
  for (const { manifest, resource, ref } of items) {
    const id = `${resource.group} ${resource.kind} ${keyOf(ref)}`;
    const first = seen.get(id);
    if (first) {
      const other = `${first.file}:${first.lineOf([])}`;
      throw new Error(
        `${placeOf(manifest)}: is also in ${other}, and one would undo the other; deploy only one of them`,
      );
    }
    seen.set(id, manifest);
  }
  const rankOf = ({ resource: { kind }, manifest }: ResolvedManifest): number => {
    if (kind === 'Namespace' || kind === Crds.kind) return 0;
    if (isOfPlatform(manifest.object) && !ownKindOf(manifest.object)) return 1;
    return REFERRED_TO.includes(kind) ? 2 : 3;
  };
  const ranked = (rank: number): ResolvedManifest[] => items.filter((item) => rankOf(item) === rank);
  return { foundation: ranked(0), platform: ranked(1), games: [...ranked(2), ...ranked(3)] };
}

/** Finds each manifest's kind among the CRDs that come with it, or else on the cluster. */
export async function locate(
  kube: Kube,
  manifests: readonly Manifest[],
  namespace: string,
): Promise<ResolvedManifest[]> {
  const versions = [...new Set(manifests.map(({ object }) => object.apiVersion))];
  const served = await Promise.all(versions.map((apiVersion) => servedIn(kube, apiVersion)));
  const brought = manifests.flatMap(({ object }) => (object.kind === Crds.kind ? definedBy(object as Crd) : []));
  const known = new Map([...served.flat(), ...brought].map((one) => [`${one.group}/${one.version} ${one.kind}`, one]));
  return manifests.map((manifest) => {
    const { apiVersion, kind, metadata } = manifest.object;
    const found = known.get(`${apiVersion.includes('/') ? '' : '/'}${apiVersion} ${kind}`);
    if (!found) {
      const remedy = ownKindOf(manifest.object)
        ? 'install the platform first: shardkit platform | shardkit deploy -'
        : 'check the spelling, or install its CRD first';
      throw new Error(`${placeOf(manifest)}: the cluster has no kind ${kind} in ${apiVersion}; ${remedy}`);
    }
    const [name, home] = [metadata?.name, metadata?.namespace || namespace];
    if (typeof name !== 'string' || !name || typeof home !== 'string') {
      throw new Error(`${placeOf(manifest)}: needs a metadata.name; it and the namespace must be strings`);
    }
    return { manifest, resource: found, ref: { name, namespace: found.namespaced ? home : undefined } };
  });
}

async function servedIn(kube: Kube, apiVersion: string): Promise<Resource[]> {
  if (!/^([a-z0-9][-a-z0-9.]*\/)?[a-z0-9]+$/.test(apiVersion)) return [];
  const path = `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
  try {
    const { resources = [] } = await kube.request<Partial<APIResourceList>>({ method: 'GET', path });
    return resources
      .filter(({ name }) => !name.includes('/'))
      .map(({ kind, name, namespaced }) => resource(apiVersion, kind, name, namespaced ? 'Namespaced' : 'Cluster'));
  } catch (error) {
    if (hasCode(error, 404)) return [];
    throw error;
  }
}

function definedBy({ spec }: Crd): Resource[] {
  const { kind = '', plural = '' } = spec?.names ?? {};
  const scope = spec?.scope === 'Cluster' ? 'Cluster' : 'Namespaced';
  const versions = Array.isArray(spec?.versions) ? spec.versions : [];
  return versions.map((version) => resource(`${spec?.group}/${version?.name}`, kind, plural, scope));
}
