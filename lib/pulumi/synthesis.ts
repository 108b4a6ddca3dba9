import type { Resource } from '@pulumi/pulumi';
import { ApiObject, App, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Manifest } from '../constructs/platform/objects';
import type { Props } from './inputs';

/** Describes the construct that a component wraps. */
export interface ComponentDefinition {
  /** The construct's name, which ends the component's type token. */
  readonly type: string;
  readonly construct: new (scope: Construct, id: string, props: never) => Construct;
  /** Args that the component handles itself and does not pass to the construct. By default, the `WaitArgs`. */
  readonly componentArgs?: readonly string[];
  /** The construct has no props except those in `plain`. */
  readonly takesOnlyPlain?: true;
  /** Props that must not contain an input at any depth, because they decide which objects exist. */
  readonly plain?: readonly string[];
  /** Props that may hold inputs, but may not be one. */
  readonly shallowPlain?: readonly string[];
  /** Values that a preview uses for required props that are still unknown. */
  readonly placeholders?: Props;
  /** Rejects if the component must not be deployed to its cluster. */
  readonly checkCluster?: (component: Resource, props: Props) => Promise<void>;
  /** Runs after validation and before deployment, for example to push an image. Returns the props to deploy. */
  readonly prepare?: (props: Props, warn: (message: string) => void) => Promise<Props>;
}

/** Manifests, keyed by their path inside the construct. The main object's key is empty. */
export type ManifestsById = ReadonlyMap<string, Manifest>;

export function synthesise({ type, construct }: ComponentDefinition, id: string, props: Props): ManifestsById {
  const root = new construct(new Chart(new App(), type), id, props as never);
  const errors = root.node.root.node.findAll().flatMap(({ node }) => node.validate());
  if (errors.length > 0) throw new Error(errors.join('\n'));
  const objects = root.node.findAll().filter((child): child is ApiObject => ApiObject.isApiObject(child));
  return new Map(
    objects.map((object) => {
      const ids = object.node.scopes.slice(root.node.scopes.length).map(({ node }) => node.id);
      return [ids.filter((step) => step !== 'Resource').join('-'), object.toJson() as Manifest];
    }),
  );
}
