import type { KubeObject } from '../../api/kubernetes/object';
import { modeOfApiVersion } from '../../api/platform/install-mode';
import { compact } from '../../constructs/workload/merge';
import { sameJson } from '../../support/equality';
import { type JsonObject, valueAt } from '../../support/json';
import { CallExpression } from './code';
import { podCandidates } from './pod-props';
import { candidateFor, candidatesFrom, type PropCandidate, propsOf, without } from './prop-candidates';
import { SET_PROPS, STATEFUL_SET_PROPS } from './spec-props';
import { objectsOf, type Statement } from './statement';

const WORKLOADS = {
  GameServerSet: { construct: 'GameServerSet', field: 'gameServerTemplate', container: 'game', props: SET_PROPS },
  StatefulSet: { construct: 'AdvancedStatefulSet', field: 'template', container: 'main', props: STATEFUL_SET_PROPS },
} as const;

export interface ConstructLocation {
  readonly id: string;
  /** The chart's namespace. */
  readonly namespace: string | undefined;
}

/**
 * The statement that synthesises exactly this workload, using as many typed props as possible. Undefined if none does.
 * @param verbatim The pod template has unknown fields, so it must be given as the `template` prop.
 */
export function workloadOf(
  object: KubeObject,
  { id, namespace }: ConstructLocation,
  verbatim: boolean,
): Statement | undefined {
  if (object.kind !== 'GameServerSet' && object.kind !== 'StatefulSet') return undefined;
  const { construct, field, container, props } = WORKLOADS[object.kind];
  const { spec } = object as { spec: JsonObject };
  const { name, ...metadata } = object.metadata ?? {};
  const head = [
    ...candidateFor(['name'], name === id ? undefined : name),
    ...candidateFor(['metadata'], compact({ ...metadata, namespace: namespace ? undefined : metadata.namespace })),
    ...candidateFor(['defaults'], false),
    ...candidateFor(['besideOpenKruise'], modeOfApiVersion(object.apiVersion)?.besideOpenKruise || undefined),
    ...candidatesFrom(spec, { replicas: 'replicas', selector: 'selector' }),
  ];
  const isOlder = object.kind === 'StatefulSet' && !object.apiVersion?.endsWith('v1beta1');
  const patches = isOlder ? [new CallExpression('JsonPatch.replace', ['/apiVersion', object.apiVersion])] : [];
  const ofSpec = candidatesFrom(spec, props);

  const statementOf = (candidates: readonly PropCandidate[]): Statement => {
    const taken = candidates.flatMap(({ takes }) => takes);
    const podOverrides = valueAt(without(spec, taken), [field, 'spec']);
    const specOverrides = without(spec, [...taken, [field, 'spec']]);
    return { construct, id, props: { ...propsOf(candidates), podOverrides, specOverrides }, patches };
  };
  const isExact = (candidates: readonly PropCandidate[]): boolean => {
    try {
      return sameJson(objectsOf(statementOf(candidates), namespace), [object]);
    } catch {
      // The construct rejects these props, so they cannot reproduce the object.
      return false;
    }
  };

  const pod = podCandidates(spec, field, container);
  const parts = ['metadata', 'spec'].flatMap((part) =>
    candidatesFrom(spec, { [`template.${part}`]: `${field}.${part}` }),
  );
  const strategies = [...(verbatim ? [] : [pod]), { needed: parts, all: parts }];
  for (const { needed, all } of strategies) {
    const kept = largestPassingSet([...head, ...all, ...ofSpec], [...head, ...needed], isExact);
    if (kept) return statementOf(kept);
  }
  return undefined;
}

/** The largest set of candidates that pass together, in their original order. Most pass, so this bisects. */
function largestPassingSet(
  all: readonly PropCandidate[],
  needed: readonly PropCandidate[],
  pass: (some: readonly PropCandidate[]) => boolean,
): PropCandidate[] | undefined {
  if (pass(all)) return [...all];
  if (!pass(needed)) return undefined;
  const kept = new Set(needed);
  const tryHalves = (some: readonly PropCandidate[]): void => {
    const middle = some.length >> 1;
    for (const half of middle > 0 ? [some.slice(0, middle), some.slice(middle)] : []) {
      if (pass(all.filter((one) => kept.has(one) || half.includes(one)))) half.forEach((one) => kept.add(one));
      else tryHalves(half);
    }
  };
  tryHalves(all.filter((one) => !kept.has(one)));
  return all.filter((one) => kept.has(one));
}
