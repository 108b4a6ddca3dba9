import { FUNCTIONS, TemplateError, type Value } from './functions';
import { type Expression, parseTemplate, type Template } from './parse';

/** Nested `printf "%q"` doubles its text at each level, so the length of the source is no bound. */
const MAX_VALUE_LENGTH = 16_384;

/** Throws a `TemplateError`. The result is only ever data: braces in it mean nothing. */
export function renderTemplate(source: string, result: string): string {
  const bounded = <V extends Value>(value: V): V => {
    if (String(value).length <= MAX_VALUE_LENGTH) return value;
    throw new TemplateError(`it yields more than ${MAX_VALUE_LENGTH} characters`);
  };
  const evaluate = (expression: Expression): Value => {
    if (expression.is === 'result') return result;
    if (expression.is === 'literal') return expression.value;
    return bounded(FUNCTIONS.get(expression.name)!.call(expression.values.map((value) => () => evaluate(value))));
  };
  const render = (template: Template): string =>
    template
      .map((part) => (part.is === 'if' ? render(evaluate(part.test) ? part.then : part.otherwise) : evaluate(part)))
      .join('');
  return bounded(render(parseTemplate(source)));
}
