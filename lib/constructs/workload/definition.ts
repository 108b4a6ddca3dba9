import type { GroupVersionKind } from 'cdk8s';
import type { Construct } from 'constructs';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import type { Kind } from '../../api/schema/kind';
import { type KnownProps, knownPropsOf, type WorkloadOptions } from './options';
import type { Part } from './part';

/** How a GameServerSet and an AdvancedStatefulSet differ. `NumberedWorkload` does the rest. */
interface WorkloadSettings<Props, Spec> {
  readonly kind: Kind;
  gvkOf(construct: Construct, props: Props): GroupVersionKind;
  /** The field of the spec that holds the pod template. */
  readonly templateField: 'gameServerTemplate' | 'template';
  /** The default name of the main container. */
  readonly containerName: string;
  selectorOf(name: string, props: Props): LabelSelector;
  readonly parts: readonly Part<Props, Spec, unknown>[];
  /** Props that belong to no part. */
  readonly ownProps?: readonly string[];
}

export interface WorkloadDefinition extends WorkloadSettings<WorkloadOptions, object> {
  /** The `fields` of all parts. */
  readonly fields: Readonly<Record<string, string>>;
  readonly knownProps: KnownProps;
}

/** Adds the lookup tables that follow from the parts, so that they are built once and not for each construct. */
export function defineWorkload<Props extends WorkloadOptions, Spec extends object>(
  settings: WorkloadSettings<Props, Spec>,
): WorkloadDefinition {
  const fields: Record<string, string> = { replicas: 'replicas' };
  for (const part of settings.parts) Object.assign(fields, part.fields);
  return { ...settings, fields, knownProps: knownPropsOf([...(settings.ownProps ?? []), ...Object.keys(fields)]) };
}
