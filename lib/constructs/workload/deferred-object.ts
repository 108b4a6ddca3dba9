import { ApiObject, type ApiObjectProps, Lazy } from 'cdk8s';
import type { Construct } from 'constructs';
import type { KubeObject } from '../../api/kubernetes/object';
import { located } from './prop-error';

interface Deferred {
  spec(): object;
  /** Sees what is really written: after lazy values, resolvers and JSON patches. */
  check?(json: KubeObject): void;
}

/**
 * An object whose spec is made at synthesis, and whose errors start with its owner's path. It checks itself when it is
 * written, because cdk8s runs every construct's validations again for each chart.
 */
export class DeferredObject extends ApiObject {
  private readonly made: { spec?: object };

  constructor(
    private readonly owner: Construct,
    id: string,
    props: ApiObjectProps,
    private readonly deferred: Deferred,
  ) {
    const made: { spec?: object } = {};
    super(owner, id, { ...props, spec: Lazy.any({ produce: () => made.spec }) });
    this.made = made;
  }

  override toJson(): KubeObject {
    try {
      this.made.spec = this.deferred.spec();
      const json = super.toJson() as KubeObject;
      this.deferred.check?.(json);
      return json;
    } catch (error) {
      throw located(this.owner.node.path, error);
    } finally {
      this.made.spec = undefined;
    }
  }
}
