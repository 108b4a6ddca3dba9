import type { Container } from 'kubernetes-types/core/v1';
import * as z from 'zod';
import { GameServerSets } from '../../api/game-server-set';
import { apiVersionOf } from '../../api/kubernetes/object';
import { schemaErrors } from '../../api/schema/validate';
import { compact } from '../../constructs/workload/merge';
import { type FieldError, formatFieldError, type Path } from '../../support/field-error';
import { isJsonObject, valueAt } from '../../support/json';
import { type Manifest, type Problem, titleOf } from '../manifests/manifest';
import { asStored, problemAt } from '../manifests/problems';
import { convertPorts } from './agones-ports';
import { ALTERNATIVES, type BufferAutoscaler, bufferAutoscaler, type Fleet, fleet } from './agones-schema';

/** An object to import, with the comments to print above it. */
export interface ImportedObject {
  readonly manifest: Manifest;
  readonly notes: readonly string[];
}

const SERVER = ['spec', 'template', 'spec'];
const POD = [...SERVER, 'template'];
const NO_SDK =
  'loses the Agones SDK, and calls to it will fail. A server is Ready when its pod is, so add a readiness probe in ' +
  'place of Ready(), and set its opsState to Kill in place of Shutdown()';
const PROTECTED =
  'now spares an allocated server in an update or a drain only for protection.maxWait, by default an hour';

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
  const { template: pod, ports = [], container } = spec.template.spec;
  const { restartPolicy, activeDeadlineSeconds, ...podSpec } = pod.spec;
  const written = podSpec.containers as Container[];
  const game = container ? written.find(({ name }) => name === container) : written.length === 1 && written[0];
  if (!game) {
    report(manifest, 'error', [{ path: [...SERVER, 'container'], message: "must name the game's container" }]);
    return undefined;
  }
  const containers = [game, ...written.filter((one) => one !== game)];
  const { network, errors, losses } = convertPorts(ports, containers, [...SERVER, 'ports']);
  if (report(manifest, 'error', errors)) return undefined;
  const lifetimeFields = compact({
    restartPolicy: restartPolicy === 'Always' ? undefined : restartPolicy,
    activeDeadlineSeconds,
  });
  report(manifest, 'warning', [
    { path: [], message: NO_SDK },
    { path: [], message: PROTECTED },
    ...unconverted(fleet.shape.spec, spec, ['spec']),
    ...Object.keys(lifetimeFields ?? {}).map((field) => unconvertedField([...POD, 'spec', field])),
    ...losses,
  ]);
  const autoscaling = autoscalingOf(scalers, report);
  const mergedMap = (map: 'labels' | 'annotations'): object | undefined =>
    compact({ ...spec.template.metadata?.[map], ...pod.metadata?.[map] });
  const podMetadata = compact({ ...pod.metadata, labels: mergedMap('labels'), annotations: mergedMap('annotations') });
  const object = {
    apiVersion: apiVersionOf(GameServerSets),
    kind: GameServerSets.kind,
    metadata,
    spec: compact({
      replicas: autoscaling ? undefined : (spec.replicas ?? 0),
      gameServerTemplate: compact({ metadata: podMetadata, spec: { ...podSpec, containers } }),
      network,
      updateStrategy: { rollingUpdate: { maxUnavailable: maxUnavailableOf(spec) } },
      shardkit: compact({ autoscaling, protection: {}, onKill: 'Replace' }),
    }),
  };
  const lineOf = (path: Path): number => {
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

function maxUnavailableOf({ strategy }: Fleet['spec']): number | string {
  if (strategy?.type === 'Recreate') return '100%';
  const { maxUnavailable = '25%' } = strategy?.rollingUpdate ?? {};
  // With no surge, a budget of none would stop every update.
  return maxUnavailable === 0 || maxUnavailable === '0%' ? 1 : maxUnavailable;
}

function autoscalingOf(scalers: readonly Manifest[], report: Report): object | undefined {
  let autoscaling: object | undefined;
  for (const scaler of scalers) {
    const given: object = asStored(scaler.object);
    const path = ['spec', 'policy', 'type'];
    if (autoscaling || valueAt(given, path) !== 'Buffer') {
      const why = autoscaling
        ? 'the Fleet has another autoscaler'
        : 'only Buffer has an equivalent; see the autoscaling prop';
      report(scaler, 'warning', [{ path, message: `is left out with its autoscaler, since ${why}` }]);
    } else if (!report(scaler, 'error', schemaErrors(bufferAutoscaler, given))) {
      const { spec } = given as BufferAutoscaler;
      const { bufferSize, minReplicas, maxReplicas } = spec.policy.buffer;
      report(scaler, 'warning', unconverted(bufferAutoscaler.shape.spec, spec, ['spec']));
      autoscaling = compact({ idle: bufferSize, min: minReplicas || undefined, max: maxReplicas });
    }
  }
  return autoscaling;
}

function unconvertedField(path: Path): FieldError {
  const field = String(path.at(-1));
  return { path, message: `has no equivalent${Object.hasOwn(ALTERNATIVES, field) ? `; ${ALTERNATIVES[field]}` : ''}` };
}

/** The fields that a schema does not list, outside the pod template, which is kept whole. */
function unconverted(schema: z.core.$ZodType, value: unknown, path: Path): FieldError[] {
  if (schema instanceof z.ZodOptional) return unconverted(schema.unwrap(), value, path);
  if (schema instanceof z.ZodArray)
    return (value as unknown[]).flatMap((item, i) => unconverted(schema.element, item, [...path, i]));
  if (!(schema instanceof z.ZodObject) || !isJsonObject(value) || path.join() === POD.join()) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    Object.hasOwn(schema.shape, key)
      ? unconverted(schema.shape[key] as z.ZodType, item, [...path, key])
      : [unconvertedField([...path, key])],
  );
}
