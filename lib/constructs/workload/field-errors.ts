import { type FieldError, errorIf, type Path, under } from '../../support/field-error';
import { isFields, valueAt } from '../../support/json';
import type { Kind } from '../../api/schema/kind';
import { isDnsLabel } from '../../api/kubernetes/names';
import type { KubeObject } from '../../api/kubernetes/object';
import { openKruiseFindingsOf } from '../../api/pod-template/openkruise-keys';
import { podFindingsOf } from '../../api/pod-template/lint';
import { labelErrors } from '../../api/pod-template/validation';
import { errorsOf } from '../../api/schema/validate';
import { isPlain } from './merge';
import type { PartContext } from './part';

/** Every fault of a finished manifest. A verbatim template is refused only for what a cluster would refuse. */
export function finalErrors(kind: Kind, manifest: KubeObject, { verbatim }: PartContext): FieldError[] {
  const general = [...metadataErrors(manifest), ...errorsOf(kind, manifest)];
  if (general.length > 0) return general;
  const { errors, warnings } = podFindingsOf(manifest);
  return [...errors, ...openKruiseFindingsOf(manifest).errors, ...(verbatim ? [] : warnings)];
}

/** The faults that no later call can put right: a container, a volume or a port may yet be added. */
export function earlyErrors(kind: Kind, manifest: KubeObject, templateField: string): FieldError[] {
  const general = [...metadataErrors(manifest), ...errorsOf(kind, manifest)];
  const errors = general.length > 0 ? general : podFindingsOf(manifest).errors;
  const empty = !valueAt(manifest, ['spec', templateField, 'spec', 'containers']);
  const awaited = (path: Path): boolean =>
    (empty && path[1] === templateField) || (path.at(-3) === 'volumeMounts' && path.at(-1) === 'name');
  return errors.filter(({ path }) => !awaited(path) && !isUnresolved(manifest, path));
}

/** The API server checks these before any of our rules would run. */
export function metadataErrors({ metadata }: KubeObject): FieldError[] {
  const { namespace, labels, annotations } = metadata ?? {};
  const notText = Object.entries({ labels, annotations }).flatMap(([map, entries]) =>
    Object.entries(entries ?? {}).flatMap(([key, value]) =>
      errorIf(typeof value !== 'string', ['metadata', map, key], `must be a string (put it in quotes), got ${value}`),
    ),
  );
  if (notText.length > 0) return notText;
  const rule = `must be at most 63 lower-case letters, digits and "-", got ${JSON.stringify(namespace)}`;
  return under(
    ['metadata'],
    [...errorIf(namespace && !isDnsLabel(namespace), ['namespace'], rule), ...under(['labels'], labelErrors(labels))],
  );
}

/** Whether the path leads into something that cdk8s resolves at synthesis, such as a `Lazy`. */
function isUnresolved(root: unknown, path: Path): boolean {
  return path.some((_, index) => {
    const value = valueAt(root, path.slice(0, index + 1));
    return isFields(value) && !isPlain(value);
  });
}
