import type { Duration } from 'cdk8s';
import type { GameServerSetSpec, QualityAction, ServiceQuality as QualitySpec } from '../../api/game-server-set/schema';
import type { PlayerQuery, QueryProtocol } from '../../api/probes/players';
import type { HttpGet } from '../../api/probes/probe';
import { compact, nonEmpty } from '../workload/merge';
import type { Part } from '../workload/part';
import { choiceOf, listOf, PropError, refuseUnknown, shown } from '../workload/prop-error';
import { secondsOf } from '../workload/units';

/** A request to the server's own address. */
export interface HttpCheck {
  /** The port, by name or number. */
  readonly http: string | number;
  /** @default '/' */
  readonly path?: string;
  /** Uses TLS, without checking the certificate. @default false */
  readonly https?: boolean;
  /** Headers to send. They are stored in the clear. @default - none */
  readonly headers?: Readonly<Record<string, string>>;
}

/** What a verdict sets on the server. A string may be a template over `.Result`, which is what the probe printed. */
export interface ServiceQualityAction {
  /** The verdict to act on. */
  readonly on: 'success' | 'failure';
  /** Acts only when the probe printed exactly this. @default - whatever it printed */
  readonly result?: string;
  /** Such as `Allocated` or `WaitToBeDeleted`. @default - left alone */
  readonly opsState?: string;
  /** Higher is updated earlier. @default - left alone */
  readonly updatePriority?: number | string;
  /** Higher is removed earlier. @default - left alone */
  readonly deletionPriority?: number | string;
  /** Cuts outside traffic. @default - left alone */
  readonly networkDisabled?: boolean;
  /** Merged onto the GameServer. Keys that start with `gs-sync/` reach the pod. @default - none */
  readonly labels?: Readonly<Record<string, string>>;
  /** Merged onto the GameServer. @default - none */
  readonly annotations?: Readonly<Record<string, string>>;
}

/** A probe whose verdict changes the server. Actions fire when the verdict or the output changes, and only then. */
export type ServiceQuality = (
  { readonly command: readonly string[] } | { readonly tcp: string | number } | HttpCheck
) & {
  /** Unique in the set. The pod's condition is `game.kruise.io/<name>`. */
  readonly name: string;
  /** What to set on the server. Every action that matches applies, in order. @default - none */
  readonly actions?: readonly ServiceQualityAction[];
  /** Once an action has fired, none fires again for this pod. @default false */
  readonly permanent?: boolean;
  /** The container to probe. @default - the main container */
  readonly container?: string;
  /** Wait after the container starts. @default Duration.seconds(10) */
  readonly initialDelay?: Duration;
  /** @default Duration.seconds(3) */
  readonly period?: Duration;
  /** @default Duration.seconds(5) */
  readonly timeout?: Duration;
  /** Successes in a row that make a verdict. @default 1 */
  readonly successThreshold?: number;
  /** Failures in a row that make a verdict. @default 3 */
  readonly failureThreshold?: number;
};

/** Where the numbers are when the answer is JSON. It may also be plain `3` or `3/16`. */
export interface PlayerFields {
  /** Dotted path to the count, or to a list of players. @default 'count' */
  readonly countField?: string;
  /** Dotted path to the capacity. @default 'capacity' */
  readonly capacityField?: string;
}

/** The query protocol that the game already speaks to server browsers. */
export interface ProtocolQuery {
  /** `valve` for Source games and most others on Steam, `minecraftvanilla` for Minecraft's Java edition. */
  readonly protocol: QueryProtocol;
  /** The port that answers it, by name or number. */
  readonly port: string | number;
  /** Leaves out bots, where the protocol tells them from people. @default false */
  readonly ignoreBots?: boolean;
}

/** How to ask a server for its players. */
export type PlayerCount = (ProtocolQuery | ((HttpCheck | { readonly command: readonly string[] }) & PlayerFields)) & {
  /** The game's container. @default - the main container */
  readonly container?: string;
  /** @default Duration.seconds(5) */
  readonly period?: Duration;
  /** @default Duration.seconds(2) */
  readonly timeout?: Duration;
  /** Unanswered queries in a row that make the count unknown. @default 2 */
  readonly failureThreshold?: number;
};

export interface ProbingOptions {
  /** Probes whose verdicts change each server's opsState, priorities or labels. They need the node daemon. @default - none */
  readonly serviceQualities?: readonly ServiceQuality[];
  /** Counts each server's players into its status, with no SDK in the game. It needs the node daemon. @default - not counted */
  readonly players?: PlayerCount;
}

const HTTP = ['path', 'https', 'headers'];
const TIMING = ['container', 'period', 'timeout', 'failureThreshold'];
const QUALITY = ['name', 'actions', 'permanent', 'initialDelay', 'successThreshold', ...TIMING];
const ACTION = [
  'on',
  'result',
  'opsState',
  'updatePriority',
  'deletionPriority',
  'networkDisabled',
  'labels',
  'annotations',
];
const FIELDS = ['countField', 'capacityField'];
const OF_QUERY = { protocol: ['port', 'ignoreBots'], http: [...HTTP, ...FIELDS], command: FIELDS };

/** A field of a quality or a player query, as its prop is called. */
const RENAMED: readonly (readonly [RegExp, string])[] = [
  [/\.serviceQualityAction\b/, '.actions'],
  [/\.containerName$/, '.container'],
  [/\.(initialDelay|period|timeout)Seconds$/, '.$1'],
  [/\.exec\.command/, '.command'],
  [/\.(tcp|http)(Socket|Get)\.port$/, '.$1'],
  [/\.httpGet\.httpHeaders.*/, '.headers'],
  [/\.httpGet\./, '.'],
];

export const probing: Part<ProbingOptions, GameServerSetSpec> = {
  fields: { serviceQualities: 'serviceQualities', players: 'shardkit.players' },
  rename: (prop) =>
    /^(serviceQualities|players)\b/.test(prop)
      ? RENAMED.reduce((text, [from, to]) => text.replace(from, to), prop)
      : prop,
  spec: ({ serviceQualities, players }, { mainContainer, defaults }) => ({
    serviceQualities: nonEmpty(
      listOf(serviceQualities, 'serviceQualities').map((quality, index) =>
        // Stock OpenKruiseGame has no default for the container.
        qualityOf(quality, `serviceQualities[${index}]`, defaults ? mainContainer : undefined),
      ),
    ),
    shardkit: compact({ players: players === undefined ? undefined : queryOf(players) }),
  }),
};

function qualityOf(quality: ServiceQuality, prop: string, mainContainer: string | undefined): QualitySpec {
  refuseUnknown(quality ?? null, ['command', 'tcp', 'http', ...HTTP, ...QUALITY], prop);
  const kind = choiceOf(quality, ['command', 'tcp', 'http'], prop);
  refuseUnknown(quality, [kind, ...QUALITY, ...(kind === 'http' ? HTTP : [])], prop);
  const actions = listOf(quality.actions, `${prop}.actions`);
  return {
    name: quality.name,
    permanent: quality.permanent ?? false,
    ...sharedFieldsOf(quality, prop),
    containerName: quality.container ?? mainContainer,
    tcpSocket: 'tcp' in quality ? compact({ port: quality.tcp }) : undefined,
    initialDelaySeconds: secondsOf(quality.initialDelay, `${prop}.initialDelay`),
    successThreshold: quality.successThreshold,
    serviceQualityAction: nonEmpty(actions.map((action, index) => actionOf(action, `${prop}.actions[${index}]`))),
  };
}

function actionOf(action: ServiceQualityAction, prop: string): QualityAction {
  refuseUnknown(action ?? null, ACTION, prop);
  const { on, ...rest } = action;
  if (on !== 'success' && on !== 'failure')
    throw new PropError(`${prop}.on`, `must be success or failure, got ${shown(on)}`);
  return { state: on === 'success', ...rest };
}

function queryOf(players: PlayerCount): PlayerQuery {
  refuseUnknown(players, [...new Set([...Object.entries(OF_QUERY).flat(2), ...TIMING])], 'players');
  const kind = choiceOf(players, ['protocol', 'http', 'command'], 'players');
  refuseUnknown(players, [kind, ...OF_QUERY[kind], ...TIMING], 'players');
  const { protocol, port, ignoreBots, countField, capacityField } = players as ProtocolQuery & PlayerFields;
  return { protocol, port, ignoreBots, countField, capacityField, ...sharedFieldsOf(players, 'players') };
}

function sharedFieldsOf(
  check: ServiceQuality | PlayerCount,
  prop: string,
): Pick<PlayerQuery, keyof PlayerQuery & keyof QualitySpec> {
  return {
    exec: 'command' in check ? compact({ command: check.command as string[] }) : undefined,
    httpGet: 'http' in check && check.http !== undefined ? requestOf(check) : undefined,
    containerName: check.container,
    periodSeconds: secondsOf(check.period, `${prop}.period`),
    timeoutSeconds: secondsOf(check.timeout, `${prop}.timeout`),
    failureThreshold: check.failureThreshold,
  };
}

function requestOf({ http, path = '/', https, headers = {} }: HttpCheck): HttpGet {
  const httpHeaders = nonEmpty(Object.entries(headers).map(([name, value]) => ({ name, value })));
  // Stock OpenKruise has no default for the scheme.
  return { port: http, path, scheme: https ? 'HTTPS' : 'HTTP', httpHeaders };
}
