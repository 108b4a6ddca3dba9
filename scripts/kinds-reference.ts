// docs/kinds.md, made from the schemas that the CRDs are made from.
import { KINDS } from '../lib/api/kinds';
import { apiVersionOf } from '../lib/api/kubernetes/object';
import { type Kind, specSchemaOf } from '../lib/api/schema/kind';
import { type JsonSchema, structuralSchemaOf } from '../lib/api/schema/structural';
import { code, prose, table } from './markdown';

const INTRO = `# Kinds

\`\`\`sh
kubectl explain gss.spec.shardkit.autoscaling
\`\`\`

Every field of the kinds that the platform installs, for those who write or read YAML. \`npm run docs\` writes this page
from the schemas in \`lib/api/\`, so edit those. \`[]\` stands for each item of a list, and \`*\` for each value of a
map. The default column has what the API server fills in; a description names any default that a controller applies.`;

export function kindsPage(): string {
  const overview = KINDS.map((kind) => [
    `[${kind.kind}](#${kind.kind.toLowerCase()})`,
    code(apiVersionOf(kind)) + (kind.olderVersions ?? []).map((version) => `, also ${code(version)}`).join(''),
    kind.namespaced ? 'Namespace' : 'Cluster',
    (kind.shortNames ?? []).map(code).join(', '),
  ]);
  const seen = new Map<string, string>();
  const sections = KINDS.map((kind) => sectionOf(kind, seen));
  return `${[INTRO, table(['Kind', 'API version', 'Scope', 'Short names'], overview), ...sections].join('\n\n')}\n`;
}

/** @param seen Where each group of fields was first listed, so that a repeat can point there. */
function sectionOf(kind: Kind, seen: Map<string, string>): string {
  const rowsOf = ({ properties = {}, required }: JsonSchema, parent: string): string[][] =>
    Object.entries(properties).flatMap(([name, field]) => {
      const path = `${parent}.${name}`;
      const [inner, innerPath] = innermost(field, path);
      const group = inner.properties && JSON.stringify(inner.properties);
      const first = group && seen.get(group);
      if (group && !first) seen.set(group, `${code(innerPath)} of [${kind.kind}](#${kind.kind.toLowerCase()})`);

      const isRequired = (required as string[] | undefined)?.includes(name);
      const fallback = field.default === undefined ? '' : code(JSON.stringify(field.default));
      const text = prose(String(field.description ?? '')) + (first ? ` Its fields are those of ${first}.` : '');
      const row = [code(path), typeOf(field), isRequired ? 'required' : fallback, text];
      return [row, ...(first ? [] : rowsOf(inner, innerPath))];
    });

  const rows = [...rowsOf(specSchemaOf(kind), 'spec'), ...rowsOf(structuralSchemaOf(kind.status), 'status')];
  return [`## ${kind.kind}`, prose(kind.description), table(['Field', 'Type', 'Default', 'Description'], rows)].join(
    '\n\n',
  );
}

function innermost(schema: JsonSchema, path: string): [JsonSchema, string] {
  const { items, additionalProperties: values } = schema;
  if (items) return innermost(items, `${path}[]`);
  return typeof values === 'object' ? innermost(values, `${path}.*`) : [schema, path];
}

function typeOf(schema: JsonSchema): string {
  const { type = '', items, additionalProperties: values } = schema;
  if (items) return `list of ${typeOf(items)}`;
  if (typeof values === 'object') return `map of ${typeOf(values)}`;
  if (schema['x-kubernetes-int-or-string']) return 'integer or string';
  if (Array.isArray(schema.enum)) return schema.enum.filter(Boolean).map(code).join(', ');
  return schema.format === 'date-time' ? 'time' : type;
}
