import { getVersion } from '@pulumi/kubernetes/utilities';
import { all, CustomResource, type CustomResourceOptions, type Output } from '@pulumi/pulumi';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { startsWith } from '../support/field-error';
import { valueAt } from '../support/json';
import type { Manifest } from '../constructs/platform/objects';
import type { Reach } from './influence';
import { withValue } from './inputs';

/** One Kubernetes object, under the type that the provider's own class for it has. */
export class ObjectResource extends CustomResource {
  declare readonly metadata: Output<ObjectMeta>;
  declare readonly spec: Output<unknown>;
  declare readonly status: Output<unknown>;

  constructor(name: string, manifest: Manifest, reaches: readonly Reach[], options: CustomResourceOptions) {
    const { apiVersion, kind } = manifest;
    const type = `kubernetes:${apiVersion === 'v1' ? 'core/v1' : apiVersion}:${kind}`;
    // A resource has outputs only for the keys that it was given.
    super(type, name, { ...marked(manifest, reaches), status: undefined }, { ...options, version: getVersion() });
  }
}

/** The manifest, with an output for each field that an output reaches. */
function marked(manifest: Manifest, reaches: readonly Reach[]): Manifest {
  const outermost = reaches.filter(
    ({ field }) => !reaches.some((other) => other.field.length < field.length && startsWith(field, other.field)),
  );
  return outermost.reduce((result, { field }) => {
    const markers = reaches.filter((reach) => startsWith(reach.field, field)).map(({ source }) => source.marker);
    const value = valueAt(manifest, field);
    return withValue(
      result,
      field,
      all(markers).apply(() => value),
    );
  }, manifest);
}
