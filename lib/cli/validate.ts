import type { Command } from 'commander';
import { formatPath } from '../support/field-error';
import { counted } from '../support/wording';
import { ReportedFailure } from './common/failure';
import { examples } from './common/help';
import { outputFlag, printJson } from './common/print';
import type { Terminal } from './common/terminal';
import { isError, printProblems, type Problem, problemsOf, readFiles } from './manifests';
import { intendedKindOf } from './manifests/checks/kinds';

interface Flags {
  readonly output?: 'json';
  readonly strict?: true;
  readonly allowUnknownFields?: true;
}

export function define(command: Command, terminal: Terminal): void {
  command
    .argument('<file...>', 'YAML or JSON files, folders of them, or - for standard input')
    .addOption(outputFlag('json'))
    .option('--strict', 'fail on warnings too')
    .option('--allow-unknown-fields', 'only warn of a pod field that may be one of a newer Kubernetes')
    .addHelpText(
      'after',
      examples({
        'Check a folder, with no cluster': 'shardkit validate dist/',
        'Check what Helm or Kustomize makes': 'kustomize build overlays/production | shardkit validate -',
        'List the faults for a script': 'shardkit validate -o json games.yaml',
      }),
    )
    .action((paths: string[], flags: Flags) => validate(paths, flags, terminal));
}

async function validate(paths: string[], flags: Flags, { stdin, out }: Terminal): Promise<void> {
  const { files, manifests, problems: syntaxProblems } = await readFiles(paths, stdin);
  const order = new Map(files.map((file, index) => [file, index]));
  const problems = [...syntaxProblems, ...problemsOf(manifests)]
    .map((one): Problem =>
      flags.allowUnknownFields && one.ignored === 'unknown' ? { ...one, severity: 'warning' } : one,
    )
    .sort((a, b) => (order.get(a.file) ?? 0) - (order.get(b.file) ?? 0) || a.line - b.line);
  // Empty input usually means that an earlier step of the pipeline failed, so it must not pass.
  if (manifests.length + problems.length === 0) throw new Error(`no Kubernetes object in ${paths.join(', ')}`);
  const errors = problems.filter(isError).length;
  const warnings = problems.length - errors;
  const valid = (flags.strict ? problems.length : errors) === 0;
  const checked = manifests.filter(({ object }) => intendedKindOf(object).kind).length;
  const skipped = manifests.length - checked;
  if (flags.output === 'json') {
    const report = { valid, files: files.length, checked, skipped, errors, warnings, problems: problems.map(asJson) };
    printJson(out, report);
  } else {
    printProblems(out, problems);
    const others = skipped > 0 ? ` (${skipped} of other kinds passed by)` : '';
    const summary = out.paint(valid ? 'green' : 'red', `${counted(errors, 'error')}, ${counted(warnings, 'warning')}`);
    out.line(`Checked ${counted(checked, 'object')} in ${counted(files.length, 'file')}${others}: ${summary}`);
  }
  if (!valid) throw new ReportedFailure();
}

function asJson({ severity, file, line, manifest, path, message }: Problem): object {
  const { kind, metadata } = manifest?.object ?? {};
  return {
    severity,
    file,
    line,
    kind,
    namespace: metadata?.namespace,
    name: metadata?.name,
    path: formatPath(path),
    message,
  };
}
