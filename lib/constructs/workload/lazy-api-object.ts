import { ApiObject, type ApiObjectProps, Lazy } from 'cdk8s';
import type { Construct } from 'constructs';
import type { KubeObject } from '../../api/kubernetes/object';
import { withConstructPath } from './prop-error';

export interface LazyApiObjectProps extends ApiObjectProps {
  /** Called each time that the object is synthesised. */
  readonly spec: () => object;
  /** Receives the final JSON, after lazy values, resolvers and JSON patches. */
  readonly validate?: (json: KubeObject) => void;
}

/**
 * An ApiObject with a lazy spec, whose errors start with the path of its scope.
 *
 * `spec` runs outside the `Lazy`, because cdk8s would wrap its errors in a message of its own. `validate` is not a
 * `node.addValidation`, because cdk8s runs those for the whole app once per chart, and before it applies JSON patches.
 */
export class LazyApiObject extends ApiObject {
  private currentSpec: object | undefined;

  constructor(
    private readonly owner: Construct,
    id: string,
    private readonly lazyProps: LazyApiObjectProps,
  ) {
    const { validate: _validate, ...props } = lazyProps;
    super(owner, id, { ...props, spec: Lazy.any({ produce: () => this.currentSpec }) });
  }

  override toJson(): KubeObject {
    try {
      this.currentSpec = this.lazyProps.spec();
      const json = super.toJson() as KubeObject;
      this.lazyProps.validate?.(json);
      return json;
    } catch (error) {
      throw withConstructPath(this.owner.node.path, error);
    } finally {
      this.currentSpec = undefined;
    }
  }
}
