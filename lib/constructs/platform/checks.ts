import type { Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import * as z from 'zod';
import { isDnsLabel, isDnsSubdomain } from '../../api/kubernetes/names';
import { MANAGERS } from '../../api/platform/managers';
import { labelErrors } from '../../api/pod-template/validation';
import { schemaErrors } from '../../api/schema/validate';
import { optionErrors } from '../../network/config';
import { errorIf, type FieldError, formatFieldError, under } from '../../support/field-error';
import { amountOf } from '../../support/quantity';
import { quantityOf } from '../workload/units';
import { SOCKET_PRESETS } from './daemon';
import { portsOf, WEBHOOK_PORT } from './manager-ports';
import type { DaemonProps, GamePlatformProps, ManagerProps, PlatformScheduling } from './props';

/** Recognises a class instance by one of its methods. `instanceof` fails if a program has two copies of cdk8s. */
export function instanceWithMethod<T>(method: string, message: string): z.ZodType<T> {
  return z.custom<T>((value) => typeof (value as Record<string, unknown> | null)?.[method] === 'function', message);
}

type Amount = Parameters<typeof quantityOf>[0];
const valueOf = (amount: Amount): number => amountOf(quantityOf(amount)) ?? NaN;

export const objectName = z
  .string()
  .refine(isDnsSubdomain, 'must be a name of lower-case letters, digits, "-" and "."');
const namespaces = z.array(z.string().refine(isDnsLabel, 'must be the name of a namespace'));
const labels = z.record(z.string(), z.string());
const amount = z.custom<Amount>(
  (value) => valueOf(value as Amount) > 0,
  'must be more than 0, and a Cpu, a Size or a quantity such as "500m" or "2Gi"',
);
const allowance = z.strictObject({ request: amount, limit: amount }).partial();

const portRange = z.strictObject({ min: z.int(), max: z.int(), blocked: z.array(z.int()).optional() });

const toleration = z
  .strictObject({
    key: z.string(),
    operator: z.enum(['Exists', 'Equal']),
    value: z.string(),
    effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
    tolerationSeconds: z.int(),
  })
  .partial();

const scheduling = z
  .strictObject({
    nodeSelector: labels,
    tolerations: z.array(toleration),
    affinity: z
      .strictObject({
        nodeAffinity: z.looseObject({}),
        podAffinity: z.looseObject({}),
        podAntiAffinity: z.looseObject({}),
      })
      .partial(),
    topologySpreadConstraints: z.array(
      z.looseObject({
        maxSkew: z.int().min(1),
        topologyKey: z.string().min(1),
        whenUnsatisfiable: z.enum(['DoNotSchedule', 'ScheduleAnyway']),
      }),
    ),
  })
  .partial();

export const managerSchema = z
  .strictObject({
    replicas: z.int32().min(0),
    resources: z.strictObject({ cpu: allowance, memory: allowance, ephemeralStorage: allowance }).partial(),
    scheduling,
  })
  .partial();

const PROPS = z
  .strictObject({
    image: instanceWithMethod('_bind', 'must be made by ControllerImage.inline(), .build() or .fromRegistry()'),
    imagePullSecrets: z.array(objectName),
    crds: z.boolean(),
    besideOpenKruise: z.boolean(),
    network: z
      .strictObject({ providers: z.array(z.string()), portRanges: z.record(z.string(), portRange.optional()) })
      .partial(),
    healthyNodeConditions: z.array(
      z.string().regex(/^[\w./-]+$/, 'must be the type of a condition, such as KernelReady'),
    ),
    maxBackupJobs: z.int().min(1).max(1000),
    gameManager: managerSchema,
    workloadManager: managerSchema,
    daemon: z.unknown(),
    scheduling,
    priorityClassName: objectName,
    logLevel: z.enum(['debug', 'info', 'warn', 'error']),
    tracing: z.strictObject({
      endpoint: z.string().regex(/^([\w.-]+|\[[\da-f:]+\]):\d{1,5}$/i, 'must be host:port'),
      samplingRate: z.number().min(0).max(1).optional(),
    }),
    webhookPort: z.int().min(1024, 'must be 1024 or more, since the managers do not run as root').max(65535),
    monitoring: z
      .strictObject({
        serviceMonitor: z.boolean(),
        alerts: z.boolean(),
        dashboard: z.boolean(),
        labels,
        scrapeInterval: instanceWithMethod<Duration>('toMilliseconds', 'must be made like Duration.seconds(30)'),
      })
      .partial(),
    networkPolicies: z
      .strictObject({
        metricsFrom: namespaces,
        servicesFrom: namespaces,
        webhooksFrom: z
          .array(z.union([z.cidrv4(), z.cidrv6()], 'must be a CIDR block such as 10.0.0.0/28'))
          .min(1, 'must name a block, or be left out to allow any'),
      })
      .partial(),
  } satisfies Record<keyof GamePlatformProps, z.ZodType>)
  .partial();

const nodePath = z
  .string()
  .regex(/^(\/(?!\.\.?(\/|$))[\w.@-]+){2,}$/, 'must be an absolute path on the node, with no slash at its end');

const daemon = z
  .strictObject({
    socket: z
      .string()
      .refine(
        (socket) => SOCKET_PRESETS.has(socket) || nodePath.safeParse(socket).success,
        `must be ${[...SOCKET_PRESETS.keys()].join(', ')}, or a socket's absolute path such as /run/containerd/containerd.sock`,
      ),
    nodeSelector: labels,
    resources: managerSchema.shape.resources,
    maxParallelPulls: z.int32().min(1),
    credentialProviders: z.strictObject({ configFile: nodePath, binDir: nodePath }),
    port: z.int().min(1024).max(65535),
  } satisfies Record<keyof DaemonProps, z.ZodType>)
  .partial();

/** Throws one error that lists all that is wrong. */
export function checkProps(platform: Construct, props: GamePlatformProps): void {
  // `daemon` is checked separately: a union with the boolean would hide which of its keys is wrong.
  const daemonShape = typeof props?.daemon === 'boolean' ? [] : schemaErrors(daemon.optional(), props?.daemon);
  const shape = [...schemaErrors(PROPS, props), ...under(['daemon'], daemonShape)];
  throwErrors(platform, shape.length > 0 ? shape : ruleErrors(props));
}

export function checkCrdsProps(crds: Construct, props: object): void {
  throwErrors(crds, schemaErrors(PROPS.pick({ besideOpenKruise: true }), props));
}

function throwErrors({ node }: Construct, errors: readonly FieldError[]): void {
  if (errors.length > 0) throw new Error(errors.map((error) => `${node.path}: ${formatFieldError(error)}`).join('\n'));
}

function ruleErrors(props: GamePlatformProps): FieldError[] {
  const { monitoring, networkPolicies, webhookPort } = props;
  const clash = MANAGERS.flatMap((definition) => portsOf(definition)).find(
    ({ name, port }) => name !== WEBHOOK_PORT && port === webhookPort,
  );
  const intervalMs = monitoring?.scrapeInterval?.toMilliseconds({ integral: false }) ?? 1000;
  return [
    ...under(['network'], optionErrors(props.network ?? {})),
    ...under(['scheduling'], schedulingErrors(props.scheduling)),
    ...under(['gameManager'], managerErrors(props.gameManager)),
    ...under(['workloadManager'], managerErrors(props.workloadManager)),
    ...(typeof props.daemon === 'object'
      ? under(['daemon'], [...managerErrors(props.daemon), ...schedulingErrors(props.daemon)])
      : []),
    ...errorIf(clash, ['webhookPort'], `${webhookPort} is a manager's ${clash?.name} port; pick another`),
    ...under(['monitoring', 'labels'], labelErrors(monitoring?.labels)),
    ...errorIf(
      intervalMs % 1000 !== 0 || intervalMs < 1000 || intervalMs > 120_000,
      ['monitoring', 'scrapeInterval'],
      `must be whole seconds from 1 to 120, so that each alert sees two samples, got ${intervalMs} ms`,
    ),
    ...errorIf(
      monitoring && monitoring.serviceMonitor !== false && networkPolicies && !networkPolicies.metricsFrom?.length,
      ['networkPolicies', 'metricsFrom'],
      "is empty, so the ServiceMonitors could never scrape; list Prometheus's namespace",
    ),
  ];
}

export function managerErrors({ resources = {}, scheduling }: ManagerProps = {}): FieldError[] {
  const above = (['cpu', 'memory', 'ephemeralStorage'] as const).filter(
    (name) => valueOf(resources[name]?.request) > valueOf(resources[name]?.limit),
  );
  return [
    ...above.map((name) => ({
      path: ['resources', name, 'request'],
      message: 'is above its limit; lower it or raise the limit',
    })),
    ...under(['scheduling'], schedulingErrors(scheduling)),
  ];
}

function schedulingErrors({ nodeSelector, tolerations = [] }: PlatformScheduling = {}): FieldError[] {
  return [
    ...under(['nodeSelector'], labelErrors(nodeSelector)),
    ...tolerations.flatMap(({ key, operator, value }, index) => [
      ...errorIf(!key && operator !== 'Exists', ['tolerations', index], 'has no key; give one, or operator "Exists"'),
      ...errorIf(value && operator === 'Exists', ['tolerations', index, 'value'], 'must be left out with "Exists"'),
    ]),
  ];
}
