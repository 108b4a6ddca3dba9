import type { PersistentVolumeClaim, PodTemplateSpec } from 'kubernetes-types/core/v1';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { mismatchOf } from './claims';
import { differencesOf, immutablePathsOf } from './diff';
import { claimTemplateErrors, podTemplateErrors } from './validation';

interface UpdateStrategy {
  readonly type?: string;
  readonly rollingUpdate?: { readonly podUpdatePolicy?: string };
}

export const NEEDS_NEW_PODS =
  'cannot be changed in place, and podUpdatePolicy is InPlaceOnly; undo the change or use InPlaceIfPossible';

/** The edits of a pod template that the new strategy could never carry out. */
export function inPlaceOnlyErrors(
  strategy: UpdateStrategy | undefined,
  template: PodTemplateSpec | undefined,
  before: PodTemplateSpec | undefined,
): FieldError[] {
  if (strategy?.type === 'OnDelete' || strategy?.rollingUpdate?.podUpdatePolicy !== 'InPlaceOnly') return [];
  // A malformed template has errors of its own, and its repair must be let through.
  if (!template || !before || [template, before].some((one) => podTemplateErrors(one).length > 0)) return [];
  return immutablePathsOf(differencesOf(before, template)).map((path) => ({ path, message: NEEDS_NEW_PODS }));
}

/** The edits of claim templates that existing claims could never follow. Under `OnDelete` they are not asked to. */
export function claimChangeErrors(
  strategy: { readonly type?: string } | undefined,
  templates: readonly PersistentVolumeClaim[] = [],
  before: readonly PersistentVolumeClaim[] = [],
): FieldError[] {
  if (strategy?.type !== 'OnPodRollingUpdate') return [];
  if ([templates, before].some((list) => claimTemplateErrors(list).length > 0)) return [];
  const remedy = 'while volumeClaimUpdateStrategy.type is OnPodRollingUpdate; change only the size, or use OnDelete';
  const removed = before.filter((old) => !templateWithSameName(templates, old));
  return [
    ...removed.map(({ metadata }) => ({ path: [], message: `cannot lose "${metadata?.name}" ${remedy}` })),
    ...templates.flatMap((template, index) => {
      const old = templateWithSameName(before, template);
      const field = old && (mismatchOf(old, template) ?? mismatchOf(template, old));
      return under(
        [index],
        [
          ...errorIf(!old, [], `cannot be added ${remedy}`),
          ...errorIf(field, ['spec', field ?? ''], `cannot be changed ${remedy}`),
        ],
      );
    }),
  ];
}

export function templateWithSameName(
  templates: readonly PersistentVolumeClaim[],
  { metadata }: PersistentVolumeClaim,
): PersistentVolumeClaim | undefined {
  return templates.find((template) => template.metadata?.name === metadata?.name);
}
