import { idOf } from '../api/kubernetes/names';
import { isTooSmall, storageOf } from '../api/pod-template/claims';
import { templateWithSameName } from '../api/pod-template/update-validation';
import { expansionObstacle, type SizeMismatch, storageClassOf } from '../controllers/stateful-set/policy/claim-size';
import { claimOwnerOf, claimTemplateName, isExistingClaim } from '../controllers/stateful-set/policy/claims';
import {
  claimTemplatesOf,
  EXISTING_CLAIMS,
  existingClaimsOfSet,
  fieldsOf,
  type PlannedSet,
  templateOf,
} from './planned-set';
import type { VolumeChange } from './prediction';
import type { Simulation } from './simulation';
import type { SetSnapshot } from './snapshot';

const RETENTION = 'spec.persistentVolumeClaimRetentionPolicy';

/** What an edit does to the claims that exist. */
export function volumesOf(set: PlannedSet, snapshot: SetSnapshot, simulation: Simulation): VolumeChange[] {
  const { settings, affected, grow } = simulation;
  const small = expansionMismatchesOf(simulation, snapshot).filter(({ reason }) => reason === 'TooSmall');
  const field = fieldsOf(set).claims;
  const stopped = affected.filter(({ replica }) => !replica.wanted).map(({ replica }) => replica.ordinal);
  const deletedIds = stopped.filter((id) => claimOwnerOf(id, settings) === 'pod');
  const found: VolumeChange[] = [];
  for (const old of snapshot.workload?.spec.volumeClaimTemplates ?? []) {
    if (templateWithSameName(settings.claimTemplates, old)) continue;
    const template = claimTemplateName(old);
    found.push({ fate: 'abandoned', template, ids: idsIn(snapshot, template, set), causes: [{ field }] });
  }
  const stems = settings.claimTemplates.map(({ metadata }) => `${metadata?.name}-${set.metadata.name}`);
  const isUsed = (name: string): boolean =>
    listsExistingClaim(set, name) ||
    stems.some((stem) => settings.running.union(settings.held).has(idOf(stem, name) ?? -1));
  found.push(...existingVolumes(snapshot, 'abandoned').filter(({ claimName }) => !isUsed(claimName!)));
  for (const [index, wanted] of settings.claimTemplates.entries()) {
    if (deletedIds.length + grow.length + small.length === 0) break;
    const template = claimTemplateName(wanted);
    const claims = snapshot.claims(template);
    found.push(
      {
        fate: 'deleted',
        template,
        ids: deletedIds.filter((id) => claims.has(id) && !isExistingClaim(claims.get(id))),
        causes: [{ field: `${RETENTION}.whenScaled`, to: 'Delete' }],
      },
      {
        fate: 'grown',
        template,
        ids: [
          ...grow.filter((id) => claims.has(id) && isTooSmall(claims.get(id)!, wanted)),
          ...small.flatMap(({ claim }) => idOf(`${template}-${set.metadata.name}`, claim.metadata.name) ?? []),
        ],
        causes: [{ field: `${field}[${index}].spec.resources.requests.storage`, to: String(storageOf(wanted)) }],
      },
    );
  }
  return found.filter(({ ids }) => ids.length > 0);
}

/** The size mismatches. If the StorageClasses are known, an expansion that its class forbids is reported as such. */
export function expansionMismatchesOf({ sizeMismatches }: Simulation, { storageClasses }: SetSnapshot): SizeMismatch[] {
  return sizeMismatches.map((one) => {
    if (one.reason !== 'TooSmall' || !storageClasses) return one;
    const found = storageClasses.find(({ metadata }) => metadata?.name === storageClassOf(one.claim));
    return expansionObstacle(one, found) ?? one;
  });
}

function existingVolumes({ set, pods, allClaims }: SetSnapshot, fate: VolumeChange['fate']): VolumeChange[] {
  const [id = 0] = pods.keys();
  return existingClaimsOfSet(set)
    .filter(({ claimName }) => allClaims?.has(claimName) ?? true)
    .map(({ volume, claimName }) => ({
      fate,
      template: volume,
      claimName,
      ids: [id],
      causes: [{ field: EXISTING_CLAIMS }],
    }));
}

function listsExistingClaim(set: PlannedSet | undefined, name: string): boolean {
  return existingClaimsOfSet(set).some(({ claimName }) => claimName === name);
}

/** What happens to the claims of a set that is deleted, or that `successor` replaces. */
export function volumesOfDeletion(snapshot: SetSnapshot, successor: PlannedSet | undefined): VolumeChange[] {
  const { volumeClaimTemplates = [], persistentVolumeClaimRetentionPolicy: policy } = snapshot.workload?.spec ?? {};
  const fate = policy?.whenDeleted === 'Delete' ? 'deleted' : successor ? 'abandoned' : 'kept';
  const causes =
    successor && fate === 'abandoned'
      ? [renameOf(snapshot.set!, successor)]
      : [{ field: `${RETENTION}.whenDeleted`, to: policy?.whenDeleted ?? 'Retain' }];
  const made = volumeClaimTemplates.map((claimTemplate): VolumeChange => {
    const template = claimTemplateName(claimTemplate);
    const claims = snapshot.claims(template);
    // If the successor is applied together with the deletion, the claim may be deleted before the successor reserves
    // it.
    const ids = idsIn(snapshot, template, fate === 'deleted' ? undefined : successor);
    return { fate, template, ids: ids.filter((id) => !isExistingClaim(claims.get(id))), causes };
  });
  return [...made, ...existingVolumes(snapshot, 'kept')].filter(({ ids }) => ids.length > 0);
}

/** The ids of a template's claims, without those that `heir` lists in `existingClaims`. */
function idsIn(snapshot: SetSnapshot, template: string, successor: PlannedSet | undefined): number[] {
  const left = [...snapshot.claims(template)].filter(
    ([, { metadata }]) => !listsExistingClaim(successor, metadata.name),
  );
  return left.map(([id]) => id).sort((a, b) => a - b);
}

function renameOf({ metadata: from }: PlannedSet, { metadata: to }: PlannedSet): VolumeChange['causes'][number] {
  const part = from.name === to.name ? 'namespace' : 'name';
  return { field: `metadata.${part}`, from: from[part], to: to[part] };
}

/**
 * The new set that most looks like `old` under another name or in another namespace. Both have volumes, and they share
 * the name, the game's image or the name of a claim template.
 */
export function successorOf(old: PlannedSet, created: readonly PlannedSet[]): PlannedSet | undefined {
  const claims = claimTemplatesOf(old);
  const repositoryOf = (set: PlannedSet): string | undefined =>
    templateOf(set)?.spec?.containers?.[0]?.image?.replace(/(:[^:/@]+)?(@.*)?$/, '');
  let best: { set: PlannedSet; likeness: number } | undefined;
  for (const set of claims.length > 0 ? created : []) {
    const [sameName, sameNamespace] = (['name', 'namespace'] as const).map((k) => set.metadata[k] === old.metadata[k]);
    // A set of the other kind with the same name and namespace reuses the same claims.
    if (sameName && sameNamespace) return undefined;
    const others = claimTemplatesOf(set);
    if (others.length === 0) continue;
    const likeness =
      (sameName ? 4 : 0) +
      (repositoryOf(set) === repositoryOf(old) ? 2 : 0) +
      (claims.some((claim) => templateWithSameName(others, claim)) ? 1 : 0);
    if (likeness > (best?.likeness ?? 0)) best = { set, likeness };
  }
  return best?.set;
}
