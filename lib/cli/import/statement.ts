import { ApiObject, App, Chart, Duration, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { AdvancedStatefulSet } from '../../constructs/advanced-stateful-set';
import { GameServerSet } from '../../constructs/game-server-set';
import { Network } from '../../constructs/network';
import { isJsonObject, type JsonObject } from '../../support/json';
import { CallExpression } from './code';

/** What a program may use, by the package that it comes from. */
export const PACKAGES = {
  cdk8s: { ApiObject, App, Chart, Duration, JsonPatch },
  shardkit: { AdvancedStatefulSet, GameServerSet, Network },
};

/** One `new` statement of the generated program. */
export interface Statement {
  readonly construct: 'ApiObject' | 'GameServerSet' | 'AdvancedStatefulSet';
  readonly id: string;
  readonly props: JsonObject;
  /** JSON patches, for values that cdk8s would change or reject in props. */
  readonly patches: readonly CallExpression[];
}

const CLASSES = { ...PACKAGES.cdk8s, ...PACKAGES.shardkit };

/** What the printed statement would synthesise. It calls the constructs directly, and evaluates no source text. */
export function objectsOf({ construct, id, props, patches }: Statement, namespace: string | undefined): unknown[] {
  const chart = new Chart(new App(), 'games', { namespace });
  const Class = CLASSES[construct] as new (scope: Construct, id: string, props: never) => Construct;
  ApiObject.of(new Class(chart, id, evaluated(props) as never)).addJsonPatch(...(evaluated(patches) as JsonPatch[]));
  return chart.toJson();
}

function evaluated(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(evaluated);
  if (value instanceof CallExpression) {
    const [owner, method] = value.callee.split('.') as [keyof typeof CLASSES, string];
    return Reflect.apply(Reflect.get(CLASSES[owner], method), CLASSES[owner], value.args.map(evaluated));
  }
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === undefined ? [] : [[key, evaluated(item)]])),
  );
}

export function seconds(count: number | undefined): CallExpression | undefined {
  if (count === undefined) return undefined;
  if (count > 0 && count % 3600 === 0) return new CallExpression('Duration.hours', [count / 3600]);
  return count > 60 && count % 60 === 0
    ? new CallExpression('Duration.minutes', [count / 60])
    : new CallExpression('Duration.seconds', [count]);
}
