import type { Container } from 'kubernetes-types/core/v1';
import { errorIf, type FieldError, type Path, under } from '../../support/field-error';
import type { GameServerSetSpec, QualityAction, ServiceQuality } from '../game-server-set/schema';
import { isLabelValue } from '../kubernetes/names';
import { portNumberOf } from '../kubernetes/pods';
import { annotationErrors, labelErrors } from '../pod-template/validation';
import { duplicateErrors } from '../schema/duplicates';
import type { PlayerQuery } from './players';
import { reservedErrors } from './pod-probe-marker';
import { playerQueryErrors, probeErrors } from './probe-validation';
import { isTemplate, parseTemplate } from './result-template/parse';

const WORD = 'must be 1 to 63 letters, digits, "-", "_" and ".", starting and ending with a letter or digit';

/** Errors in a set's service qualities and player query. They stop only the invalid probe, never the set. */
export function probingErrors(spec: GameServerSetSpec): FieldError[] {
  const { serviceQualities: qualities = [], shardkit } = spec;
  const containers = containersOf(spec);
  return under(
    ['spec'],
    [
      ...duplicateErrors(
        qualities.map(({ name }) => name),
        (index) => ['serviceQualities', index, 'name'],
      ),
      ...qualities.flatMap((quality, index) =>
        under(['serviceQualities', index], [...qualityProbeErrors(quality, containers), ...actionsErrors(quality)]),
      ),
      ...(shardkit?.players ? under(['shardkit', 'players'], playersErrors(shardkit.players, containers)) : []),
    ],
  );
}

export function isProbingError({ path }: FieldError): boolean {
  return path[1] === 'serviceQualities' || (path[1] === 'shardkit' && path[2] === 'players');
}

/** Empty when the template is malformed, which is reported elsewhere. */
export function containersOf({ gameServerTemplate }: GameServerSetSpec): Container[] {
  const containers: unknown = gameServerTemplate?.spec?.containers;
  const sound = (container: Container | null): boolean =>
    typeof container?.name === 'string' &&
    Array.isArray(container.ports ?? []) &&
    (container.ports ?? []).every(Boolean);
  return Array.isArray(containers) && containers.every(sound) ? (containers as Container[]) : [];
}

export function qualityProbeErrors(quality: ServiceQuality, containers: readonly Container[]): FieldError[] {
  const { name } = quality;
  return [
    ...errorIf(!name || !isLabelValue(name), ['name'], `${WORD}, got ${JSON.stringify(name)}`),
    ...reservedErrors('name', name),
    ...orElse(probeErrors(quality), () => targetErrors(quality, containers)),
  ];
}

export function playersErrors(query: PlayerQuery, containers: readonly Container[]): FieldError[] {
  return orElse(playerQueryErrors(query), () => targetErrors(query, containers));
}

function orElse(errors: FieldError[], next: () => FieldError[]): FieldError[] {
  return errors.length > 0 ? errors : next();
}

type Target = Pick<ServiceQuality, 'containerName' | 'httpGet' | 'tcpSocket'> & Pick<PlayerQuery, 'port'>;

function targetErrors(
  { containerName, httpGet, tcpSocket, port }: Target,
  containers: readonly Container[],
): FieldError[] {
  const container = containerName ? containers.find(({ name }) => name === containerName) : containers[0];
  if (!container) {
    const names = containers.map(({ name }) => name).join(', ');
    return errorIf(names, ['containerName'], `must be one of ${names}, got ${JSON.stringify(containerName)}`);
  }
  const named = httpGet?.port ?? tcpSocket?.port ?? port;
  return errorIf(
    named !== undefined && portNumberOf(container, named) === undefined,
    [...(httpGet ? ['httpGet'] : tcpSocket ? ['tcpSocket'] : []), 'port'],
    `container "${container.name}" has no port named "${named}"; name one of its ports, or give the number`,
  );
}

function actionsErrors({ serviceQualityAction: actions = [] }: ServiceQuality): FieldError[] {
  return actions.flatMap((action, index) => under(['serviceQualityAction', index], actionErrors(action)));
}

function actionErrors({
  opsState,
  updatePriority,
  deletionPriority,
  labels = {},
  annotations,
}: QualityAction): FieldError[] {
  const plainLabels = Object.entries(labels).map(([key, value]) => [key, isTemplate(value) ? '' : value] as const);
  return [
    ...errorIf(
      opsState && !isTemplate(opsState) && !isLabelValue(opsState),
      ['opsState'],
      `${WORD}, got ${JSON.stringify(opsState)}`,
    ),
    ...under(['labels'], labelErrors(Object.fromEntries(plainLabels))),
    ...under(['annotations'], annotationErrors(annotations)),
    ...templateErrors([], { opsState, updatePriority, deletionPriority }),
    ...templateErrors(['labels'], labels),
    ...templateErrors(['annotations'], annotations ?? {}),
  ];
}

function templateErrors(path: Path, values: Readonly<Record<string, unknown>>): FieldError[] {
  return Object.entries(values).flatMap(([key, value]) => {
    try {
      if (isTemplate(value)) parseTemplate(value);
      return [];
    } catch (error) {
      return [{ path: [...path, key], message: `is not a valid template: ${(error as Error).message}` }];
    }
  });
}
