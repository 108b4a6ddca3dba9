import type { PersistentVolumeClaim, PodTemplateSpec } from 'kubernetes-types/core/v1';
import * as z from 'zod';
import { type Fault, faultIf, under } from '../fault';
import { isAnnotationKey, isDnsLabel, isLabelKey, isLabelValue } from '../names';
import { schemaFaults } from '../validate';
import { repeatFaults } from './repeats';

// The CRDs store templates verbatim, so these are the first checks that a template meets. They cover what the
// controllers themselves read; the API server checks the rest of a pod when it is created.

const LABEL_RULE = 'at most 63 letters, digits, "-", "_" and ".", starting and ending with a letter or digit';
const string = z.string('must be a string (put it in quotes)');
const strings = z.record(z.string(), string).nullish();
const metadata = z.object({ labels: strings, annotations: strings, finalizers: z.array(string).nullish() });
const name = string.refine(isDnsLabel, 'must be at most 63 lower-case letters, digits and "-"');
const objects = z.array(z.object({})).nullish();

const container = z.object({
  name,
  image: string.min(1, 'must not be empty'),
  ports: objects,
  env: objects,
  volumeMounts: objects,
  resources: z.object({}).nullish(),
});

const podTemplate = z.object({
  metadata: metadata.nullish(),
  spec: z.object({
    containers: z.array(container).min(1),
    initContainers: z.array(container).nullish(),
    volumes: objects,
    readinessGates: objects,
    restartPolicy: z.literal('Always', 'must be Always, since a pod that ends is replaced').nullish(),
    activeDeadlineSeconds: z.null('must be left out, since a pod that ends is replaced').optional(),
  }),
});

const claimTemplates = z.array(z.object({ metadata: metadata.extend({ name }), spec: z.object({}) }));

export function podTemplateFaults(template: PodTemplateSpec | undefined): Fault[] {
  const shape = schemaFaults(podTemplate, template);
  if (shape.length > 0 || !template?.spec) return shape;
  const { containers, initContainers } = template.spec;
  const names = new Set<string>();
  const repeated = Object.entries({ containers, initContainers }).flatMap(([list, members]) =>
    (members ?? []).flatMap(({ name }, index) => {
      const taken = names.has(name);
      names.add(name);
      return faultIf(taken, ['spec', list, index, 'name'], `"${name}" is used twice; rename one container`);
    }),
  );
  return [
    ...under(['metadata', 'labels'], labelFaults(template.metadata?.labels)),
    ...under(['metadata', 'annotations'], annotationFaults(template.metadata?.annotations)),
    ...repeated,
  ];
}

export function claimTemplateFaults(claims: readonly PersistentVolumeClaim[] = []): Fault[] {
  const shape = schemaFaults(claimTemplates, claims);
  if (shape.length > 0) return shape;
  const names = claims.map((claim) => claim.metadata?.name);
  return repeatFaults(names, (index) => [index, 'metadata', 'name'], 'rename one claim');
}

const keyMessage = `is not a valid key; use an optional DNS name and "/", then ${LABEL_RULE}`;

export function labelFaults(labels: Readonly<Record<string, string>> | undefined): Fault[] {
  return Object.entries(labels ?? {}).flatMap(([key, value]) => [
    ...faultIf(!isLabelKey(key), [key], keyMessage),
    ...faultIf(!isLabelValue(value), [key], `must be ${LABEL_RULE}, got ${JSON.stringify(value)}`),
  ]);
}

export function annotationFaults(annotations: Readonly<Record<string, string>> | undefined): Fault[] {
  return Object.keys(annotations ?? {}).flatMap((key) => faultIf(!isAnnotationKey(key), [key], keyMessage));
}
