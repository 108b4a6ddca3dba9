import type { Resource } from '@pulumi/pulumi';
import { ApiObject, App, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Manifest } from '../constructs/platform/objects';
import type { Props } from './inputs';

/** One construct, and the little about it that cannot be learnt by synthesising it. */
export interface Wrapped {
  /** The construct's name, which ends the component's type token. */
  readonly type: string;
  readonly construct: new (scope: Construct, id: string, props: never) => Construct;
  /** The args that are the component's own, and never reach the construct. By default, those for waiting. */
  readonly own?: readonly string[];
  /** It has no props but those in `plain`. */
  readonly takesOnlyPlain?: true;
  /** Props that hold no input at any depth. */
  readonly plain?: readonly string[];
  /** Props that may hold inputs, but may not be one. */
  readonly plainKeys?: readonly string[];
  /** What a preview uses for props that it does not know and cannot leave out. */
  readonly standIns?: Props;
  /** Rejects if nothing of the component may be deployed to its cluster. */
  readonly checkCluster?: (component: Resource, props: Props) => Promise<void>;
  /** Does what must be done before anything is deployed, with props that are sound, and returns the props to deploy. */
  readonly prepare?: (props: Props, warn: (message: string) => void) => Promise<Props>;
}

/** By each object's path inside the construct, which is empty for its main one. */
export type Objects = ReadonlyMap<string, Manifest>;

export function synthesise({ type, construct }: Wrapped, id: string, props: Props): Objects {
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
