import { sameJson } from '../../support/equality';
import { modeOfApiVersion } from '../../api/platform/install-mode';
import { type Fields, valueAt } from '../../support/json';
import type { KubeObject } from '../../api/kubernetes/object';
import { compact } from '../../constructs/workload/merge';
import { Call } from './code';
import { type Guess, guess, guessesFrom, propsOf, without } from './guess';
import { podGuesses } from './pod-props';
import { SET_PROPS, STATEFUL_SET_PROPS } from './spec-props';
import { objectsOf, type Statement } from './statement';

const WORKLOADS = {
  GameServerSet: { construct: 'GameServerSet', field: 'gameServerTemplate', container: 'game', props: SET_PROPS },
  StatefulSet: { construct: 'AdvancedStatefulSet', field: 'template', container: 'main', props: STATEFUL_SET_PROPS },
} as const;

export interface Place {
  readonly id: string;
  /** The chart's. */
  readonly namespace: string | undefined;
}

/**
 * The construct that writes exactly this object, with as many typed props as do so, if it is a workload and there is one.
 * @param verbatim The template has fields that the types of the props lack.
 */
export function workloadOf(object: KubeObject, { id, namespace }: Place, verbatim: boolean): Statement | undefined {
  if (object.kind !== 'GameServerSet' && object.kind !== 'StatefulSet') return undefined;
  const { construct, field, container, props } = WORKLOADS[object.kind];
  const { spec } = object as { spec: Fields };
  const { name, ...metadata } = object.metadata!;
  const head = [
    ...guess(['name'], name === id ? undefined : name),
    ...guess(['metadata'], compact({ ...metadata, namespace: namespace ? undefined : metadata.namespace })),
    ...guess(['defaults'], false),
    ...guess(['besideOpenKruise'], modeOfApiVersion(object.apiVersion)?.besideOpenKruise || undefined),
    ...guessesFrom(spec, { replicas: 'replicas', selector: 'selector' }),
  ];
  const isOlder = object.kind === 'StatefulSet' && !object.apiVersion!.endsWith('v1beta1');
  const patches = isOlder ? [new Call('JsonPatch.replace', ['/apiVersion', object.apiVersion])] : [];
  const ofSpec = guessesFrom(spec, props);

  const statementOf = (guesses: readonly Guess[]): Statement => {
    const taken = guesses.flatMap(({ takes }) => takes);
    const podOverrides = valueAt(without(spec, taken), [field, 'spec']);
    const specOverrides = without(spec, [...taken, [field, 'spec']]);
    return { construct, id, props: { ...propsOf(guesses), podOverrides, specOverrides }, patches };
  };
  const isExact = (guesses: readonly Guess[]): boolean => {
    try {
      return sameJson(objectsOf(statementOf(guesses), namespace), [object]);
    } catch {
      // A construct that refuses its props has answered the question.
      return false;
    }
  };

  const pod = podGuesses(spec, field, container);
  const parts = ['metadata', 'spec'].flatMap((part) => guessesFrom(spec, { [`template.${part}`]: `${field}.${part}` }));
  const ways = [...(verbatim ? [] : [pod]), { needed: parts, all: parts }];
  for (const { needed, all } of ways) {
    const kept = mostOf([...head, ...all, ...ofSpec], [...head, ...needed], isExact);
    if (kept) return statementOf(kept);
  }
  return undefined;
}

/** As many guesses as pass together, in their order. Most do, so they are tried in halves. */
function mostOf(
  all: readonly Guess[],
  needed: readonly Guess[],
  pass: (some: readonly Guess[]) => boolean,
): Guess[] | undefined {
  if (pass(all)) return [...all];
  if (!pass(needed)) return undefined;
  const kept = new Set(needed);
  const tryHalves = (some: readonly Guess[]): void => {
    const middle = some.length >> 1;
    for (const half of middle > 0 ? [some.slice(0, middle), some.slice(middle)] : []) {
      if (pass(all.filter((one) => kept.has(one) || half.includes(one)))) half.forEach((one) => kept.add(one));
      else tryHalves(half);
    }
  };
  tryHalves(all.filter((one) => !kept.has(one)));
  return all.filter((one) => kept.has(one));
}
