import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import { sameJson } from '../../support/equality';
import type { KubeObject } from '../../api/kubernetes/object';
import type { Blueprint, WorkloadOptions } from './blueprint';
import { metadataErrors } from './field-errors';
import type { PartContext } from './part';

/**
 * One workload's manifest, from its constructor to synthesis. Only the pod can change in between, and mostly it does
 * not, so what was found sound in the constructor is neither made nor checked again.
 */
export class Draft {
  private sound?: { readonly pod: PodTemplateSpec; readonly spec: object };

  constructor(
    private readonly blueprint: Blueprint,
    private readonly props: WorkloadOptions,
    private readonly context: PartContext,
    private readonly pod: () => PodTemplateSpec,
  ) {}

  /** Throws for the faults that no later call can put right. */
  checkEarly(head: object): void {
    const pod = this.pod();
    const checkedSpec = (stage: 'constructor' | 'synthesis'): object => {
      const spec = this.blueprint.specOf(pod, this.props, this.context, stage);
      this.blueprint.check({ ...head, spec } as KubeObject, this.props, this.context, stage);
      return spec;
    };
    try {
      this.sound = { pod, spec: checkedSpec('synthesis') };
    } catch {
      checkedSpec('constructor');
    }
  }

  spec(): object {
    const pod = this.pod();
    if (this.sound && sameJson(pod, this.sound.pod)) return this.sound.spec;
    return this.blueprint.specOf(pod, this.props, this.context, 'synthesis');
  }

  check(json: KubeObject): void {
    const unchanged =
      json.metadata?.name === this.context.name && sameJson((json as { spec?: object }).spec, this.sound?.spec);
    if (this.sound && unchanged && metadataErrors(json).length === 0) return;
    this.blueprint.check(json, this.props, this.context, 'synthesis');
  }
}
