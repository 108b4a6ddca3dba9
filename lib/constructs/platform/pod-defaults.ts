import type { Construct } from 'constructs';
import * as z from 'zod';
import { CLUSTER_KINDS, CLUSTERS, type ClusterKind } from '../../api/platform/clusters';
import type { PodDefaults, PodEnvironment } from '../../api/platform/pod-defaults';
import { literalEnvValue } from '../../api/kubernetes/pods';
import { annotationErrors, labelErrors } from '../../api/pod-template/validation';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { canonicalRegistry, parseReference } from '../../support/image-reference';
import { canonicalJson } from '../../support/equality';
import { resourcesOf } from '../pod/resources';
import { compact } from '../workload/merge';
import { type Inherited, inherit } from './app-platforms';
import { managerErrors, managerSchema } from './manager-checks';
import type { PodDefaultsProps, PodEnvironmentProps } from './props';

const strings = z.record(z.string(), z.string());

export const podEnvironmentShape = {
  cluster: z.enum(CLUSTER_KINDS).optional(),
  podDefaults: z
    .strictObject({
      labels: strings,
      annotations: strings,
      registryMirrors: strings,
      resources: managerSchema.shape.resources,
    } satisfies Record<keyof PodDefaultsProps, z.ZodType>)
    .partial()
    .optional(),
};

/** The controllers read these keys, so one on every pod would change what they do. */
const RESERVED_KEY = /^([^/]+\.)?(shardkit\.dev|kruise\.io)\/|^controller-revision-hash$|^pod-template-hash$/;

export function podDefaultsErrors({ podDefaults = {} }: PodEnvironmentProps): FieldError[] {
  const { labels, annotations, registryMirrors = {}, resources } = podDefaults;
  const reserved = (map: Record<string, string> = {}): FieldError[] =>
    Object.keys(map).flatMap((key) =>
      errorIf(RESERVED_KEY.test(key), [key], 'is read by the controllers; set it on a set'),
    );
  return under(
    ['podDefaults'],
    [
      ...under(['labels'], [...labelErrors(labels), ...reserved(labels)]),
      ...under(['annotations'], [...annotationErrors(annotations), ...reserved(annotations)]),
      ...managerErrors({ resources }),
      ...Object.entries(registryMirrors).flatMap(([registry, mirror]) => [
        ...errorIf(
          registryOf(registry) !== canonicalRegistry(registry),
          ['registryMirrors', registry],
          'must be keyed by the host of a registry, such as docker.io or ghcr.io',
        ),
        ...errorIf(
          registryOf(mirror) !== canonicalRegistry(mirror.split('/')[0] ?? ''),
          ['registryMirrors', registry],
          `must be a host and an optional path, such as mirror.example.com/docker-hub, got ${JSON.stringify(mirror)}`,
        ),
      ]),
    ],
  );
}

/** The registry of an image whose name starts with this. */
function registryOf(prefix: string): string | undefined {
  try {
    return parseReference(`${prefix}/image`).registry;
  } catch {
    return undefined;
  }
}

export function podDefaultsOf({ podDefaults = {} }: PodEnvironmentProps): PodDefaults {
  const { labels, annotations, registryMirrors = {}, resources } = podDefaults;
  const mirrors = Object.entries(registryMirrors).map(([host, mirror]) => [canonicalRegistry(host), mirror] as const);
  return (
    compact({
      labels: compact({ ...labels }),
      annotations: compact({ ...annotations }),
      registryMirrors: compact(Object.fromEntries(mirrors)),
      resources: resourcesOf(resources, 'podDefaults.resources'),
    }) ?? {}
  );
}

/** The flag that hands the defaults to a process, if there are any. */
export function podDefaultsArgs(defaults: PodDefaults): string[] {
  return compact(defaults) ? [`--pod-defaults=${literalEnvValue(canonicalJson(defaults))}`] : [];
}

/** Kinds that make no difference to an ordinary pod count as one. */
const CLUSTER: Inherited<ClusterKind> = {
  prop: 'cluster',
  from: ({ cluster = 'generic' }) => (CLUSTERS[cluster].assignsUsers ? cluster : 'generic'),
};
const POD_DEFAULTS: Inherited<PodDefaults> = { prop: 'podDefaults', from: podDefaultsOf };

/** For a hub or an agent: its own props, or else the platform's. */
export function inheritedEnvironment(construct: Construct, props: PodEnvironmentProps): PodEnvironment {
  return {
    cluster: CLUSTERS[props.cluster ?? inherit(construct, CLUSTER)],
    podDefaults: props.podDefaults ? podDefaultsOf(props) : inherit(construct, POD_DEFAULTS),
  };
}
