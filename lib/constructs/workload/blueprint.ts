import type { ApiObjectMetadata, GroupVersionKind } from 'cdk8s';
import type { Construct } from 'constructs';
import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { valueAt } from '../../support/json';
import type { Kind } from '../../api/schema/kind';
import type { KubeObject } from '../../api/kubernetes/object';
import { CONTAINER_OPTIONS } from '../pod/container-options';
import { POD_OPTIONS, type PodOptions } from '../pod/pod-options';
import { earlyErrors, finalErrors } from './field-errors';
import { combine, override } from './merge';
import { NEEDS_SHARDKIT, type Part, type PartContext, type Target } from './part';
import { PropError, refuseUnknown, shown } from './prop-error';
import { propNameOf } from './prop-names';

/** What every workload takes. */
export interface WorkloadOptions extends PodOptions {
  /**
   * Names the workload, its pods (`<name>-<id>`) and their volumes. A new name makes a new workload.
   *
   * @default - the construct's id, in lower case
   */
  readonly name?: string;
  /** Namespace, labels and annotations of the workload itself. @default - the chart's namespace and labels */
  readonly metadata?: ApiObjectMetadata;
  /** How many to run. @default - left out of the manifest, so that an autoscaler can own it; a new workload starts with 1 */
  readonly replicas?: number;
  /**
   * The controllers that the cluster runs. With `OpenKruiseGame` the output holds none of shardkit's additions, and a
   * prop that needs one is an error.
   *
   * @default 'shardkit'
   */
  readonly target?: Target;
  /**
   * Set it to false to write only what the props say: no hardening, update strategy, `onKill` or headless Service.
   * It reproduces an existing manifest.
   *
   * @default true
   */
  readonly defaults?: boolean;
  /** Merged into the finished spec, by the rules of `podOverrides`. @default - none */
  readonly specOverrides?: Readonly<Record<string, unknown>>;
}

type Stage = 'constructor' | 'synthesis';

export interface Plan<Props, Spec> {
  readonly kind: Kind;
  /** Props that no part reads. */
  readonly ownProps?: readonly string[];
  gvkOf(construct: Construct, props: Props): GroupVersionKind;
  readonly templateField: keyof Spec & string;
  readonly containerName: string;
  readonly parts: readonly Part<Props, Spec, unknown>[];
  selectorOf(name: string, props: Props): LabelSelector;
}

const OWN_OPTIONS = ['name', 'metadata', 'replicas', 'target', 'defaults', 'specOverrides'];
const TARGETS: readonly Target[] = ['shardkit', 'OpenKruiseGame'];

/** Turns the props of one kind of construct into a checked manifest. */
export class Blueprint {
  readonly kind: Kind;
  private readonly fields: Readonly<Record<string, string>>;
  /** The known keys of the props (under '') and of each prop that lists its members. */
  private readonly members = new Map([['', [...POD_OPTIONS, ...OWN_OPTIONS]]]);

  private constructor(private readonly plan: Plan<WorkloadOptions, Record<string, unknown>>) {
    this.kind = plan.kind;
    this.members.get('')!.push(...(plan.ownProps ?? []));
    this.fields = Object.assign({ replicas: 'replicas' }, ...plan.parts.map((part) => part.fields));
    for (const prop of Object.keys(this.fields)) {
      const dot = prop.lastIndexOf('.');
      const parent = prop.slice(0, Math.max(dot, 0));
      this.members.set(parent, [...new Set([...(this.members.get(parent) ?? []), prop.slice(dot + 1)])]);
    }
  }

  static of<Props, Spec>(plan: Plan<Props, Spec>): Blueprint {
    return new Blueprint(plan as unknown as Plan<WorkloadOptions, Record<string, unknown>>);
  }

  checkProps(props: WorkloadOptions): void {
    if (props === undefined) throw new PropError('props', 'are required; give at least an image');
    for (const [prop, known] of this.members)
      refuseUnknown(prop ? valueAt(props, prop.split('.')) : props, known, prop);
    const { target = 'shardkit', image, template } = props;
    if (!TARGETS.includes(target))
      throw new PropError('target', `must be ${TARGETS.join(' or ')}, got ${shown(target)}`);
    if (target !== 'shardkit') {
      const [ours] = Object.entries(this.fields).find(
        ([prop, field]) => field.startsWith('shardkit.') && valueAt(props, prop.split('.')) !== undefined,
      ) ?? [props.specOverrides?.shardkit === undefined ? undefined : 'specOverrides.shardkit'];
      if (ours) throw new PropError(ours, NEEDS_SHARDKIT);
    }
    if (image !== undefined && template)
      throw new PropError('image', 'cannot go with template; set it in the template');
    const stray = [...CONTAINER_OPTIONS, 'containerName' as const].find(
      (key) => key !== 'hardened' && props[key] !== undefined,
    );
    if (image === undefined && stray) {
      throw template
        ? new PropError(stray, 'cannot go with template; set it in the template')
        : new PropError('image', `is required, for the container that ${stray} belongs to`);
    }
  }

  contextOf(props: WorkloadOptions, id: string, namespace: string | undefined): PartContext {
    const name = props.name ?? props.metadata?.name ?? id.toLowerCase();
    if (typeof name !== 'string') throw new PropError('name', `must be a string, got ${shown(name)}`);
    if (name !== (props.metadata?.name ?? name))
      throw new PropError('metadata.name', 'differs from name; give only one');
    const first = valueAt(props.template, ['spec', 'containers', 0, 'name']) as string | undefined;
    return {
      name,
      namespace: props.metadata?.namespace ?? namespace,
      target: props.target ?? 'shardkit',
      defaults: props.defaults ?? true,
      verbatim: props.template !== undefined,
      kind: this.kind.kind,
      selector: this.plan.selectorOf(name, props),
      mainContainer: props.image === undefined ? first : (props.containerName ?? this.plan.containerName),
    };
  }

  gvkOf(construct: Construct, props: WorkloadOptions): GroupVersionKind {
    return this.plan.gvkOf(construct, props);
  }

  /** OpenKruiseGame's schema requires `replicas`, even of a set that an autoscaler owns. */
  needsReplicas({ target }: PartContext): boolean {
    return target !== 'shardkit' && this.kind.kind === 'GameServerSet';
  }

  addObjects(scope: Construct, props: WorkloadOptions, context: PartContext): void {
    for (const part of this.plan.parts) part.check?.(props, context);
    for (const part of this.plan.parts) part.objects?.(scope, props, context);
  }

  finishPod(template: PodTemplateSpec, props: WorkloadOptions, context: PartContext): PodTemplateSpec {
    const whole = this.plan.parts.reduce((pod, part) => combine(pod, part.pod?.(props, context)), template);
    return override(whole, props.podOverrides && { spec: props.podOverrides });
  }

  specOf(pod: PodTemplateSpec, props: WorkloadOptions, context: PartContext, stage: Stage): object {
    const { replicas, specOverrides } = props;
    if (replicas === undefined && this.needsReplicas(context)) {
      throw new PropError(
        'replicas',
        'is required when target is OpenKruiseGame; under an autoscaler, give its minimum',
      );
    }
    if (stage === 'synthesis' && !valueAt(pod, ['spec', 'containers']) && !props.template) {
      throw new PropError('image', 'is required, unless you give a template or call addContainer');
    }
    if (stage === 'synthesis') for (const part of this.plan.parts) part.checkPod?.(props, pod);
    const spec = this.plan.parts.reduce(
      (sum, part) => (part.readsPod && stage === 'constructor' ? sum : combine(sum, part.spec?.(props, context, pod))),
      { replicas, [this.plan.templateField]: pod },
    );
    return override(spec, specOverrides);
  }

  /** Throws with every fault, in the user's prop names. */
  check(manifest: KubeObject, props: WorkloadOptions, context: PartContext, stage: Stage): void {
    const { templateField } = this.plan;
    const errors =
      stage === 'synthesis'
        ? finalErrors(this.kind, manifest, context)
        : earlyErrors(this.kind, manifest, templateField);
    if (errors.length === 0) return;
    const { fields } = this;
    const { mainContainer } = context;
    const naming = {
      fields,
      templateField,
      mainContainer,
      verbatim: context.verbatim,
      specOverrides: props.specOverrides,
    };
    const renamed = (prop: string): string => this.plan.parts.reduce((name, part) => part.rename?.(name) ?? name, prop);
    const lines = errors.map(({ path, message }) => `${renamed(propNameOf(manifest, path, naming))} ${message}`);
    throw new Error(lines.length === 1 ? lines[0] : `${lines.length} things are wrong:\n- ${lines.join('\n- ')}`);
  }
}
