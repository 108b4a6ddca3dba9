import type { Container, PodTemplateSpec } from 'kubernetes-types/core/v1';
import { type JsonObject, parsedJson } from '../../support/json';
import { nanosOf } from '../../support/quantity';
import { Annotation } from '../game-server/keys';

/** A template's `containers` pull always unless told otherwise, whatever their tag. This is not so in a bare pod. */
export const DEFAULT_PULL_POLICY = 'Always';

const CONTAINER = {
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  stdin: false,
  stdinOnce: false,
  tty: false,
};
const PROBE = {
  initialDelaySeconds: 0,
  timeoutSeconds: 1,
  periodSeconds: 10,
  successThreshold: 1,
  failureThreshold: 3,
};
const FILES = { defaultMode: 0o644 };

/** What Kubernetes fills in, by the name of the field that holds the object. */
const DEFAULTS = new Map<string, JsonObject>(
  Object.entries({
    spec: {
      restartPolicy: 'Always',
      dnsPolicy: 'ClusterFirst',
      schedulerName: 'default-scheduler',
      terminationGracePeriodSeconds: 30,
      enableServiceLinks: true,
      hostNetwork: false,
      hostPID: false,
      hostIPC: false,
      volumeMode: 'Filesystem',
    },
    containers: { ...CONTAINER, imagePullPolicy: DEFAULT_PULL_POLICY },
    initContainers: CONTAINER,
    ports: { protocol: 'TCP', hostPort: 0 },
    volumeMounts: { readOnly: false },
    persistentVolumeClaim: { readOnly: false },
    livenessProbe: PROBE,
    readinessProbe: PROBE,
    startupProbe: PROBE,
    httpGet: { path: '/', scheme: 'HTTP' },
    fieldRef: { apiVersion: 'v1' },
    resourceFieldRef: { divisor: '0' },
    secret: FILES,
    configMap: FILES,
    downwardAPI: FILES,
    projected: FILES,
    serviceAccountToken: { expirationSeconds: 3600 },
  }),
);

/** Maps of the user's own keys, in which an empty value is a value. */
const FREE_MAPS = new Set(['labels', 'annotations', 'nodeSelector', 'matchLabels', 'volumeAttributes', 'options']);
const QUANTITY_MAPS = new Set(['requests', 'limits', 'overhead']);
/** An empty selector selects everything and an absent one nothing; an empty class name is not the default class. */
const SIGNIFICANT_WHEN_EMPTY = new Set(['labelSelector', 'namespaceSelector', 'storageClassName']);

/**
 * A template with no nulls, empty values or defaults, and with quantities in one unit. Two templates make the same pods
 * when their normal forms are the same JSON. It is for comparing, never for making a pod.
 */
export function normalizeTemplate({ metadata, spec }: PodTemplateSpec): PodTemplateSpec {
  const { labels, annotations, finalizers } = metadata ?? {};
  const containers = spec?.containers?.map(withRequests);
  const initContainers = spec?.initContainers?.map((container) => withoutInitPullPolicy(withRequests(container)));
  const account = { serviceAccount: undefined, serviceAccountName: spec?.serviceAccountName || spec?.serviceAccount };
  return reduced(
    { metadata: { labels, annotations, finalizers }, spec: { ...spec, ...account, containers, initContainers } },
    '',
  ) as PodTemplateSpec;
}

/** The normal form, with network settings written one way: OpenKruiseGame escapes `<`, `>` and `&`, and omits empty values. */
export function comparableOf(template: PodTemplateSpec): PodTemplateSpec {
  const normal = normalizeTemplate(template);
  const annotations = normal.metadata?.annotations;
  const conf = parsedJson(annotations?.[Annotation.networkConf]);
  if (!conf) return normal;
  const text = JSON.stringify(conf, (_, value: unknown) => (value === '' ? undefined : value));
  return {
    ...normal,
    metadata: { ...normal.metadata, annotations: { ...annotations, [Annotation.networkConf]: text } },
  };
}

/** A limit without a request is the request too. */
export function withRequests(container: Container): Container {
  const { resources } = container;
  return { ...container, resources: { ...resources, requests: { ...resources?.limits, ...resources?.requests } } };
}

/** Whether Kubernetes pulls the image always by default. */
export function hasFloatingTag(image = ''): boolean {
  const name = image.split('/').at(-1) ?? '';
  return !name.includes(':') || name.split('@')[0]!.endsWith(':latest');
}

function withoutInitPullPolicy(container: Container): Container {
  const implied = container.imagePullPolicy === (hasFloatingTag(container.image) ? 'Always' : 'IfNotPresent');
  return implied ? { ...container, imagePullPolicy: undefined } : container;
}

function reduced(value: unknown, field: string): unknown {
  if (Array.isArray(value)) return value.map((item) => reduced(item, field));
  if (typeof value !== 'object' || value === null) return field === 'sizeLimit' ? inOneUnit(value) : value;
  const entries = Object.entries(value).filter(([, item]) => item !== null && item !== undefined);
  if (FREE_MAPS.has(field)) return Object.fromEntries(entries);
  if (QUANTITY_MAPS.has(field)) return Object.fromEntries(entries.map(([key, item]) => [key, inOneUnit(item)]));
  return Object.fromEntries(
    entries
      .map(([key, item]) => [key, reduced(item, key)] as const)
      .filter(
        ([key, item]) => item !== DEFAULTS.get(field)?.[key] && (SIGNIFICANT_WHEN_EMPTY.has(key) || !isEmpty(item)),
      ),
  );
}

function inOneUnit(quantity: unknown): unknown {
  const nanos = nanosOf(quantity);
  return nanos === undefined ? quantity : `${nanos}n`;
}

function isEmpty(value: unknown): boolean {
  return value === '' || (typeof value === 'object' && value !== null && Object.keys(value).length === 0);
}
