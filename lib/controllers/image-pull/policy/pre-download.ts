import type { ControllerRevision } from 'kubernetes-types/apps/v1';
import { Label } from '../../../api/game-server/keys';
import type { ImagePullJob } from '../../../api/image-pull/image-pull-job';
import type { Stored } from '../../../api/kubernetes/object';
import { controllerReference } from '../../../api/kubernetes/ownership';
import { hasFloatingTag } from '../../../api/pod-template/normalize';
import { differencesOf, immutablePathsOf } from '../../../api/pod-template/diff';
import { type StatefulSet, StatefulSets } from '../../../api/stateful-set';
import { templateIn } from '../../stateful-set/policy/revisions';

/** Labels on a ControllerRevision during its rollout. They record whether pre-download jobs were created or skipped. */
export const PreDownloadLabel = {
  ignored: 'apps.kruise.io/image-predownload-ignored',
  // Spelled as OpenKruise spells it.
  created: 'apps.kruise.io/pre-predownload-created',
} as const;

const ANNOTATION = 'apps.kruise.io/image-predownload-';
/** A set this small finishes its update before a pre-download could help. */
const FEW_REPLICAS = 3;

/**
 * Returns the jobs that pre-download a rollout's images: none if they would not help, and undefined if it is too early.
 */
export function preDownloadJobs(
  set: Stored<StatefulSet>,
  current: ControllerRevision,
  update: Stored<ControllerRevision>,
): ImagePullJob[] | undefined {
  const { replicas = 1, selector, updateStrategy: { type, rollingUpdate = {} } = {} } = set.spec;
  const {
    podUpdatePolicy = 'ReCreate',
    partition = 0,
    maxUnavailable = 1,
    inPlaceUpdateStrategy: settings,
  } = rollingUpdate;
  const template = templateIn(update);
  const differences = differencesOf(templateIn(current), template);
  const allAtOnce = partition === 0 && (amountOf(maxUnavailable, replicas, Math.floor) ?? 1) >= replicas;
  const inPlace = type !== 'OnDelete' && podUpdatePolicy !== 'ReCreate' && immutablePathsOf(differences).length === 0;
  if (!inPlace || replicas <= FEW_REPLICAS || allAtOnce) return [];

  const setting = (field: number | string | undefined, name: string): number | undefined =>
    amountOf(field ?? set.metadata.annotations?.[ANNOTATION + name], replicas, Math.ceil);
  const first = setting(settings?.imagePreDownloadMinUpdatedReadyPods, 'min-updated-ready-pods') ?? 0;
  if ((set.status?.updatedReadyReplicas ?? 0) < first) return undefined;

  const { name: revision, namespace } = update.metadata;
  const hash = update.metadata.labels?.[Label.revisionHash] ?? revision;
  const labels = { ...template.metadata?.labels, [Label.revisionHash]: hash };
  const notUpdated = { key: Label.revision, operator: 'NotIn' as const, values: [revision, hash] };
  const pullSecrets = template.spec?.imagePullSecrets?.flatMap(({ name }) => name || []);
  const images = differences.flatMap((difference) => (difference.kind === 'image' ? [difference] : []));
  return images.map(({ container, image }) => ({
    metadata: {
      name: `${revision}-${container}`,
      namespace,
      labels,
      ownerReferences: [controllerReference(StatefulSets, set)],
    },
    spec: {
      image,
      // A pod keeps its pull policy through an update in place, so it may not ask the registry itself.
      ...(hasFloatingTag(image) && { imagePullPolicy: 'Always' as const }),
      pullSecrets,
      podSelector: { ...selector, matchExpressions: [...(selector.matchExpressions ?? []), notUpdated] },
      parallelism: setting(settings?.imagePreDownloadParallelism, 'parallelism') ?? 1,
      pullPolicy: {
        backoffLimit: 1,
        timeoutSeconds: setting(settings?.imagePreDownloadTimeoutSeconds, 'timeout-seconds') || 300,
      },
      completionPolicy: { type: 'Always', ttlSecondsAfterFinished: 600 },
      sandboxConfig: { labels, annotations: template.metadata?.annotations },
    },
  }));
}

/** Reads a number or a percentage. Returns undefined for anything else, because annotations are not validated. */
function amountOf(
  value: number | string | undefined,
  whole: number,
  round: (share: number) => number,
): number | undefined {
  const [, digits, percent] = /^(\d{1,9})(%?)$/.exec(String(value)) ?? [];
  if (digits === undefined) return undefined;
  return percent ? round((Number(digits) * whole) / 100) : Number(digits);
}
