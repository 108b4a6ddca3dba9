import type { Container } from 'kubernetes-types/core/v1';
import * as z from 'zod';
import { FLEET_LABEL } from '../../api/agones-sdk/protocol';
import type { AgonesSdk } from '../../api/agones-sdk/schema';
import { GameServerSets } from '../../api/game-server-set';
import { apiVersionOf } from '../../api/kubernetes/object';
import { servingContainersOf } from '../../api/kubernetes/pods';
import { type Lobby, lobbyOf, PLAYERS } from '../../api/lobby';
import { schemaErrors } from '../../api/schema/validate';
import { compact, omitUndefined } from '../../constructs/workload/merge';
import { type FieldError, formatFieldError, type Path } from '../../support/field-error';
import { isJsonObject, valueAt } from '../../support/json';
import { type Manifest, type Problem, titleOf } from '../manifests/manifest';
import { asStored, problemAt } from '../manifests/problems';
import { type ConvertedPolicy, convertPolicy } from './agones-autoscaler';
import { convertPorts } from './agones-ports';
import { ALTERNATIVES, autoscaler, type Autoscaler, fleet, type Fleet } from './agones-schema';

/** An object to import, with the comments to print above it. */
export interface ImportedObject {
  readonly manifest: Manifest;
  readonly notes: readonly string[];
}

const SERVER = ['spec', 'template', 'spec'];
const POD = [...SERVER, 'template'];
const EVICTIONS = { Never: undefined, OnUpgrade: 'AllowDrains', Always: 'Allow' } as const;
const LOG_LEVELS = { Info: undefined, Debug: 'debug', Trace: 'debug', Error: 'error' } as const;

const isAgones = ({ object }: Manifest): boolean => /(^|\.)agones\.dev\//.test(object.apiVersion);
const fleetKey = ({ object }: Manifest, name: unknown): string => JSON.stringify([object.metadata?.namespace, name]);

/** The same objects, with a GameServerSet in place of each Fleet and its autoscaler. What is lost is a warning. */
export function convertAgones(manifests: readonly Manifest[]): { sources: ImportedObject[]; problems: Problem[] } {
  const ofKind = (kind: string): Manifest[] => manifests.filter((one) => isAgones(one) && one.object.kind === kind);
  const fleets = new Map(ofKind('Fleet').map((one): [Manifest, Manifest[]] => [one, []]));
  const byKey = new Map([...fleets].map(([one, scalers]) => [fleetKey(one, one.object.metadata?.name), scalers]));
  for (const one of ofKind('FleetAutoscaler'))
    byKey.get(fleetKey(one, valueAt(one.object, ['spec', 'fleetName'])))?.push(one);
  const merged = new Set([...fleets.values()].flat());
  const problems: Problem[] = [];
  const sources = manifests.flatMap((manifest): ImportedObject[] => {
    if (!isAgones(manifest)) return [{ manifest, notes: [] }];
    if (merged.has(manifest)) return [];
    const notes: string[] = [];
    const report: Report = (about, severity, errors) => {
      problems.push(...errors.map((error) => problemAt(about, severity, error)));
      notes.push(
        ...errors.map(
          (error) => `${titleOf(about)} ${error.path.length > 0 ? formatFieldError(error) : error.message}.`,
        ),
      );
      return errors.length > 0;
    };
    const scalers = fleets.get(manifest);
    if (!scalers) {
      const why = manifest.object.kind === 'FleetAutoscaler' ? 'its Fleet is not among the files' : 'it is no Fleet';
      report(manifest, 'warning', [
        { path: [], message: `is kept as it is, since ${why}, and works only with Agones` },
      ]);
    }
    const result = scalers ? setOf(manifest, scalers, report) : manifest;
    return result ? [{ manifest: result, notes }] : [];
  });
  return { sources, problems };
}

/** Records the errors, and returns whether there were any. */
type Report = (about: Manifest, severity: Problem['severity'], errors: readonly FieldError[]) => boolean;

function setOf(manifest: Manifest, scalers: readonly Manifest[], report: Report): Manifest | undefined {
  const given: object = asStored(manifest.object);
  if (report(manifest, 'error', schemaErrors(fleet, given))) return undefined;
  const { metadata, spec } = given as Fleet;
  const { template: pod, ports = [], container, eviction } = spec.template.spec;
  const { restartPolicy, activeDeadlineSeconds, serviceAccountName, ...podSpec } = pod.spec;
  // Agones' own account exists only where Agones is installed, and it hides that account's token from the game.
  const account =
    (serviceAccountName ?? 'agones-sdk') === 'agones-sdk'
      ? { automountServiceAccountToken: false }
      : { serviceAccountName };
  const written = podSpec.containers as Container[];
  const game = container ? written.find(({ name }) => name === container) : written.length === 1 && written[0];
  if (!game) {
    report(manifest, 'error', [{ path: [...SERVER, 'container'], message: "must name the game's container" }]);
    return undefined;
  }
  const containers = [game, ...written.filter((one) => one !== game)];
  const serving = servingContainersOf({ containers, initContainers: podSpec.initContainers as Container[] });
  const { network, named, errors } = convertPorts(ports, serving, [...SERVER, 'ports']);
  if (report(manifest, 'error', errors)) return undefined;
  const lifetimeFields = compact({
    restartPolicy: restartPolicy === 'Always' ? undefined : restartPolicy,
    activeDeadlineSeconds,
  });
  report(manifest, 'warning', [
    ...unconverted(fleet.shape.spec, spec, ['spec']),
    ...Object.keys(lifetimeFields ?? {}).map((field) => unconvertedField([...POD, 'spec', field])),
  ]);
  const lobby = lobbySettingsOf(spec.template.spec);
  const { autoscaling, seats } = autoscalingOf(scalers, lobbyOf(lobby), spec.replicas ?? 0, report) ?? {};
  const { maxSurge, maxUnavailable } = budgetsOf(spec);
  const mergedMap = (map: 'labels' | 'annotations'): object | undefined =>
    compact({ ...spec.template.metadata?.[map], ...pod.metadata?.[map] });
  const podMetadata = compact({
    ...pod.metadata,
    labels: { ...mergedMap('labels'), [FLEET_LABEL]: metadata.name },
    annotations: mergedMap('annotations'),
  });
  const object = {
    apiVersion: apiVersionOf(GameServerSets),
    kind: GameServerSets.kind,
    metadata,
    spec: compact({
      replicas: autoscaling ? undefined : (spec.replicas ?? 0),
      gameServerTemplate: compact({ metadata: podMetadata, spec: { ...account, ...podSpec, containers } }),
      network,
      updateStrategy: maxUnavailable && { rollingUpdate: { maxUnavailable } },
      shardkit: withoutUndefined({
        agonesSdk: sdkSettingsOf(spec.template.spec, named),
        ...lobby,
        seats,
        placement: spec.scheduling === 'Distributed' ? 'Spread' : 'Pack',
        autoscaling,
        maxSurge,
        protection: { evictions: EVICTIONS[eviction?.safe ?? 'Never'] },
        onKill: 'Replace',
      }),
    }),
  };
  const lineOf = (path: Path): number => {
    if (path[1] === 'shardkit') return manifest.lineOf([...SERVER, ...path.slice(2)]);
    if (path[1] !== 'gameServerTemplate') return manifest.lineOf(path);
    const inPod = path
      .slice(2)
      .map((step, i) =>
        i === 2 && path[3] === 'containers' ? written.findIndex((one) => one === containers[Number(step)]) : step,
      );
    return manifest.lineOf([...POD, ...inPod]);
  };
  return { file: manifest.file, object, lineOf };
}

function withoutUndefined(value: object): object {
  return JSON.parse(JSON.stringify(value)) as object;
}

type ServerSpec = Fleet['spec']['template']['spec'];

/** Agones takes 0 for the default. */
function sdkSettingsOf({ health = {}, sdkServer = {} }: ServerSpec, ports: AgonesSdk['ports']): AgonesSdk {
  const checks = {
    periodSeconds: health.periodSeconds || undefined,
    failureThreshold: health.failureThreshold || undefined,
    initialDelaySeconds: health.initialDelaySeconds || undefined,
  };
  return {
    health: health.disabled ? { disabled: true } : compact(checks),
    ports,
    grpcPort: sdkServer.grpcPort || undefined,
    httpPort: sdkServer.httpPort || undefined,
    logLevel: LOG_LEVELS[sdkServer.logLevel ?? 'Info'],
  };
}

/** Player tracking keeps its players in a list. */
function lobbySettingsOf({
  counters = {},
  lists = {},
  players,
}: ServerSpec): NonNullable<Parameters<typeof lobbyOf>[0]> {
  const exact = (amount: number | undefined): number | undefined => amount && Math.min(amount, Number.MAX_SAFE_INTEGER);
  const converted = <T, U extends object>(entries: Record<string, T>, convert: (entry: T) => U): Record<string, U> =>
    Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, omitUndefined(convert(entry))]));
  return {
    counters: compact(
      converted(counters, ({ count, capacity }) => ({ count: exact(count), capacity: exact(capacity) })),
    ),
    lists: compact({
      ...(players && { [PLAYERS]: { capacity: players.initialCapacity ?? 0 } }),
      ...converted(lists, ({ values, capacity }) => ({ values, capacity })),
    }),
  };
}

/**
 * A Fleet that names no maxUnavailable gets none, since 25% of all its servers may be all of its idle ones. With a
 * Static port it gets 1, since an extra server would need a node of its own.
 */
function budgetsOf({
  strategy,
  template,
}: Fleet['spec']): Record<'maxSurge' | 'maxUnavailable', number | string | undefined> {
  if (strategy?.type === 'Recreate') return { maxSurge: undefined, maxUnavailable: '100%' };
  const isStatic = template.spec.ports?.some(({ portPolicy }) => portPolicy === 'Static');
  const { maxSurge = '25%', maxUnavailable } = strategy?.rollingUpdate ?? {};
  const some = (budget: number | string | undefined): typeof budget =>
    budget === 0 || budget === '0%' ? undefined : budget;
  return {
    maxSurge: some(maxSurge),
    maxUnavailable: some(maxUnavailable ?? (some(maxSurge) ? Number(!!isStatic) : '25%')),
  };
}

function autoscalingOf(
  scalers: readonly Manifest[],
  lobby: Lobby,
  replicas: number,
  report: Report,
): ConvertedPolicy | undefined {
  let result: ConvertedPolicy | undefined;
  for (const scaler of scalers) {
    const given: object = asStored(scaler.object);
    if (result?.autoscaling) {
      const message = 'is left out with its autoscaler, since the Fleet has another autoscaler';
      report(scaler, 'warning', [{ path: ['spec', 'policy', 'type'], message }]);
    } else if (!report(scaler, 'error', schemaErrors(autoscaler, given))) {
      const { spec } = given as Autoscaler;
      result = convertPolicy(spec.policy, lobby, replicas);
      report(scaler, 'error', result.errors);
      report(scaler, 'warning', [...result.losses, ...unconverted(autoscaler.shape.spec, spec, ['spec'])]);
    }
  }
  return result;
}

function unconvertedField(path: Path): FieldError {
  const field = String(path.at(-1));
  return { path, message: `has no equivalent${Object.hasOwn(ALTERNATIVES, field) ? `; ${ALTERNATIVES[field]}` : ''}` };
}

/** The fields that a schema does not list, outside the pod template, which is kept whole. */
function unconverted(schema: z.core.$ZodType, value: unknown, path: Path): FieldError[] {
  if (schema instanceof z.ZodOptional) return unconverted(schema.unwrap(), value, path);
  if (schema instanceof z.ZodRecord)
    return Object.entries(value as object).flatMap(([key, item]) =>
      unconverted(schema.valueType, item, [...path, key]),
    );
  if (schema instanceof z.ZodArray)
    return (value as unknown[]).flatMap((item, i) => unconverted(schema.element, item, [...path, i]));
  if (!(schema instanceof z.ZodObject) || !isJsonObject(value) || path.join() === POD.join()) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    Object.hasOwn(schema.shape, key)
      ? unconverted(schema.shape[key] as z.ZodType, item, [...path, key])
      : [unconvertedField([...path, key])],
  );
}
