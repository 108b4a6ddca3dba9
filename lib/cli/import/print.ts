import { CallExpression, escaped, formatCode, onSeveralLines, wrapWords } from './code';
import { PACKAGES, type Statement } from './statement';

export interface ProgramEntry {
  readonly statement: Statement;
  /** What a reader of the program must know, each as a comment above the statement. */
  readonly notes: readonly string[];
}

const DEFAULTS_COMMENT =
  '`defaults: false` writes only what the props say, so the pods stay as they were. Without it they ' +
  "gain shardkit's hardening, and every server restarts.";

export function printProgram(entries: readonly ProgramEntry[], namespace: string | undefined): string {
  const used = new Set(['App', 'Chart']);
  for (const { statement } of entries) {
    used.add(statement.construct);
    if (statement.patches.length > 0) used.add('ApiObject');
    addCallees(statement, used);
  }
  const imports = Object.entries(PACKAGES).flatMap(([from, classes]) => {
    const names = Object.keys(classes).filter((name) => used.has(name));
    return names.length > 0 ? [`import { ${names.join(', ')} } from '${from}';`] : [];
  });
  const firstSet = entries.findIndex(({ statement }) => statement.construct !== 'ApiObject');
  const blocks = entries.map(({ statement, notes }, index) =>
    [
      ...(index === firstSet ? comment(DEFAULTS_COMMENT) : []),
      ...notes.flatMap((note) => comment(note, '- ')),
      ...linesOf(statement, index),
    ].join('\n'),
  );
  const opening = "const chart = new Chart(app, 'games'";
  const chart = namespace ? formatCode(`${opening}, `, { namespace }, ');') : `${opening});`;
  return [imports.join('\n'), `const app = new App();\n${chart}`, ...blocks, 'app.synth();\n'].join('\n\n');
}

function comment(text: string, bullet = ''): string[] {
  const lines = wrapWords(escaped(text).split(' ').filter(Boolean), `// ${' '.repeat(bullet.length)}`);
  return lines.map((line, index) => (index === 0 ? `// ${bullet}${line.slice(3 + bullet.length)}` : line));
}

function linesOf({ construct, id, props, patches }: Statement, index: number): string[] {
  const variable = `object${index + 1}`;
  const made = onSeveralLines(
    `${patches.length > 0 ? `const ${variable} = ` : ''}new ${construct}(chart, '${id}', `,
    props,
    ');',
  );
  const target = construct === 'ApiObject' ? variable : `ApiObject.of(${variable})`;
  return [made, ...patches.map((patch) => formatCode('', new CallExpression(`${target}.addJsonPatch`, [patch]), ';'))];
}

function addCallees(value: unknown, used: Set<string>): void {
  if (value instanceof CallExpression) used.add(value.callee.replace(/\..*/, ''));
  if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) addCallees(item, used);
}
