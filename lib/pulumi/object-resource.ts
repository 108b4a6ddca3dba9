import { getVersion } from '@pulumi/kubernetes/utilities';
import { all, CustomResource, type CustomResourceOptions, type Output } from '@pulumi/pulumi';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import type { Manifest } from '../constructs/platform/objects';
import { startsWith } from '../support/field-error';
import { valueAt } from '../support/json';
import type { AffectedField } from './influence';
import { withValue } from './inputs';

/** One Kubernetes object, registered under the same type token as the Kubernetes provider's own class for its kind. */
export class ObjectResource extends CustomResource {
  declare readonly metadata: Output<ObjectMeta>;
  declare readonly spec: Output<unknown>;
  declare readonly status: Output<unknown>;

  constructor(name: string, manifest: Manifest, affected: readonly AffectedField[], options: CustomResourceOptions) {
    const { apiVersion, kind } = manifest;
    const type = `kubernetes:${apiVersion === 'v1' ? 'core/v1' : apiVersion}:${kind}`;
    // A resource has outputs only for the keys that it was given.
    super(type, name, { ...withOutputs(manifest, affected), status: undefined }, { ...options, version: getVersion() });
  }
}

/**
 * Wraps each affected field in an Output, so that it inherits the secretness, knownness and dependencies of its inputs.
 */
function withOutputs(manifest: Manifest, affected: readonly AffectedField[]): Manifest {
  const outermost = affected.filter(
    ({ field }) => !affected.some((other) => other.field.length < field.length && startsWith(field, other.field)),
  );
  return outermost.reduce((result, { field }) => {
    const markers = affected.filter((one) => startsWith(one.field, field)).map(({ source }) => source.marker);
    const value = valueAt(manifest, field);
    return withValue(
      result,
      field,
      all(markers).apply(() => value),
    );
  }, manifest);
}
