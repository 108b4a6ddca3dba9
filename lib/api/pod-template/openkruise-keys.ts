import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { closestMatch } from '../../support/closest-match';
import { type FieldError, under } from '../../support/field-error';
import { valueAt } from '../../support/json';
import type { GameServerSet } from '../game-server-set';
import { Annotation, Label } from '../game-server/keys';
import type { KubeObject } from '../kubernetes/object';
import type { StatefulSet } from '../stateful-set';
import { ORDER_ANNOTATION, PRIORITY_VARIABLE, startOrderErrors } from '../stateful-set/start-order';
import { podTemplateErrors } from './validation';

// These rules are not in `errorsOf`, which the controllers run too: a stored set that breaks one must keep its servers.

export interface KeyLintResult {
  /** The start order is unclear. */
  readonly errors: FieldError[];
  /** Labels, annotations and variables of OpenKruise's that shardkit does not act on. */
  readonly warnings: FieldError[];
}

type Honoured = Readonly<Record<'labels' | 'annotations', readonly string[]>>;

const OPENKRUISE_KEY = /^([^/]+\.)?(open)?kruise\.io\//;
const OPENKRUISE_VARIABLE = /^KRUISE_/;

const ON_SET: Readonly<Record<'GameServerSet' | 'StatefulSet', Honoured>> = {
  GameServerSet: { labels: [], annotations: [Annotation.reserveIds] },
  StatefulSet: {
    labels: [Label.deleteProtection, Label.ownerSet],
    annotations: [
      Annotation.workloadHash,
      ...['parallelism', 'timeout-seconds', 'min-updated-ready-pods'].map(
        (setting) => `apps.kruise.io/image-predownload-${setting}`,
      ),
    ],
  },
};

const ON_POD: Honoured = {
  labels: [Label.ownerSet, Label.inPlaceBlocker, Label.specifiedDelete, Label.networkDisabled],
  annotations: [ORDER_ANNOTATION, Annotation.networkType, Annotation.networkConf],
};

/** The first that matches counts. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/container-launch-priority$/, 'make it an annotation of the pod template'],
  [/^KRUISE_CONTAINER_PRIORITY$/, 'remove it, since init containers start as listed'],
  [/^KRUISE_CONTAINER_BARRIER$/, `remove it, and order the containers with ${PRIORITY_VARIABLE}`],
  [/^KRUISE_TERMINATE_SIDECAR/, "remove it, since a server's sidecars end with its pod"],
  [/persistent-(pod|topology)/, 'to keep a server on its node or in its zone, give it a volume that is bound there'],
  [/image-predownload-/, 'use the imagePreDownload fields of spec.updateStrategy.rollingUpdate.inPlaceUpdateStrategy'],
  [
    /^pub\.|\/related-pub$|unavailable-budget/,
    'use spec.shardkit.protection on a GameServerSet, or a PodDisruptionBudget',
  ],
  [/sidecarset/i, 'list the sidecar among the containers of the template'],
  [/workloadspread/i, 'use topologySpreadConstraints or affinity'],
  [/\/podprobe$/, 'use spec.serviceQualities on a GameServerSet, or a PodProbeMarker'],
  [
    /\/delet(e|ion)-protection$/,
    `only the label ${Label.deleteProtection} on an Advanced StatefulSet forbids deletion`,
  ],
  [/^game\.kruise\.io\/gs-(opsState|(update|delete)-priority)$/, 'set the field in the spec of each GameServer'],
];

/** The findings of a GameServerSet or a StatefulSet that fits its schema. Other kinds have none. */
export function lintOpenKruiseKeys(object: KubeObject): KeyLintResult {
  const { kind, metadata } = object;
  if (kind !== 'GameServerSet' && kind !== 'StatefulSet') return { errors: [], warnings: [] };
  const { spec } = object as GameServerSet | StatefulSet;
  const path = ['spec', kind === 'GameServerSet' ? 'gameServerTemplate' : 'template'];
  const template = valueAt(object, path) as PodTemplateSpec | undefined;
  if (!template || podTemplateErrors(template).length > 0) return { errors: [], warnings: [] };

  // Any label has an effect once the set selects by it, waits for it or orders by it.
  const named = JSON.stringify([spec.lifecycle, spec.updateStrategy, 'selector' in spec && spec.selector]);
  const used = Object.keys(template.metadata?.labels ?? {}).filter((key) => named.includes(JSON.stringify(key)));
  const onPod = { ...ON_POD, labels: [...ON_POD.labels, ...used] };
  return {
    errors: under(path, startOrderErrors(template)),
    warnings: [
      ...ignoredKeys(metadata, ON_SET[kind]),
      ...under(path, [...ignoredKeys(template.metadata, onPod), ...ignoredVariables(template)]),
    ],
  };
}

function ignoredKeys(metadata: ObjectMeta | undefined, honoured: Honoured): FieldError[] {
  return (['labels', 'annotations'] as const).flatMap((map) =>
    Object.keys(metadata?.[map] ?? {})
      .filter((key) => OPENKRUISE_KEY.test(key) && !honoured[map].includes(key))
      .map((key) => ({
        path: ['metadata', map, key],
        message: `is an OpenKruise ${map.slice(0, -1)} that shardkit ignores here; ${remedyFor(key, honoured[map])}`,
      })),
  );
}

function ignoredVariables({ spec }: PodTemplateSpec): FieldError[] {
  return (['containers', 'initContainers'] as const).flatMap((list) => {
    const honoured = list === 'containers' ? [PRIORITY_VARIABLE] : [];
    return (spec?.[list] ?? []).flatMap(({ env }, index) =>
      (env ?? []).flatMap(({ name }, at) => {
        if (!OPENKRUISE_VARIABLE.test(name) || honoured.includes(name)) return [];
        const message = `${name} is an OpenKruise variable that shardkit ignores here; ${remedyFor(name, honoured)}`;
        return [{ path: ['spec', list, index, 'env', at], message }];
      }),
    );
  });
}

function remedyFor(key: string, honoured: readonly string[]): string {
  const known = REMEDIES.find(([pattern]) => pattern.test(key))?.[1];
  const suggestion = closestMatch(key, honoured);
  return suggestion
    ? `did you mean "${suggestion}"?`
    : (known ?? 'remove it, unless OpenKruise also runs in the cluster and acts on it');
}
