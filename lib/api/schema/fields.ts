import * as z from 'zod';

export const INT32_MAX = 2 ** 31 - 1;

export const text = z.string();
export const int32 = z
  .int()
  .min(-INT32_MAX - 1)
  .max(INT32_MAX)
  .meta({ format: 'int32' });
export const count = z.int().min(0).max(INT32_MAX).meta({ format: 'int32' });
export const int64 = z.int().meta({ format: 'int64' });
export const time = z.string().meta({ format: 'date-time' });
export const stringMap = z.record(z.string(), z.string());
export const intOrString = z.union([int32, z.string()], 'must be a whole number or a string');

const BUDGET = 'must be a whole number of 1 or more, or a percentage such as "25%"';
/** How many pods may be out at once. Zero would stop all progress. */
export const budget = z.union(
  [z.int().min(1, BUDGET).max(INT32_MAX), z.string().regex(/^(100|[1-9][0-9]?)%$/, BUDGET)],
  BUDGET,
);

const SHARE = 'must be a whole number of 0 or more, or a percentage such as "25%"';
export const countOrPercentage = z.union(
  [z.int().min(0, SHARE).max(INT32_MAX), z.string().regex(/^(100|[1-9]?[0-9])%$/, SHARE)],
  SHARE,
);

const ID_ENTRY = 'must be an id of 0 or more without quotes, or a range such as "12-19"';
export const idList = z.array(
  z.union([z.int().min(0, ID_ENTRY).max(INT32_MAX), z.string().regex(/^[0-9]{1,10}-[0-9]{1,10}$/, ID_ENTRY)], ID_ENTRY),
);

export const QUANTITY = /^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$/;
const QUANTITY_HINT = 'must be a quantity such as 2, "500m" or "1Gi"';
export const quantity = z.union([z.int(), z.string().regex(QUANTITY, QUANTITY_HINT)], QUANTITY_HINT);

/** An optional field, with the text that `kubectl explain` shows for it. */
export function optional<S extends z.ZodType>(schema: S, description: string): z.ZodOptional<S> {
  return schema.optional().describe(description);
}

/** An optional field that the API server fills in when it is absent. */
export function defaulted<S extends z.ZodType>(schema: S, value: z.infer<S>, description: string): z.ZodOptional<S> {
  return schema.optional().meta({ description, default: value });
}

/** A Kubernetes type stored as given, so that fields newer than this package survive. */
export function verbatim<T>(): z.ZodType<T, T> {
  return z.looseObject({}) as unknown as z.ZodType<T, T>;
}

export const labelSelector = z.strictObject({
  matchLabels: optional(stringMap, 'Labels that must all be present with these values.'),
  matchExpressions: optional(
    z.array(
      z.strictObject({
        key: text.describe('The label.'),
        operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']).describe('How the label relates to the values.'),
        values: optional(z.array(text), 'Values for In and NotIn.'),
      }),
    ),
    'Requirements that must all hold.',
  ),
});

export const condition = z.strictObject({
  type: text.describe('What the condition is about.'),
  status: text.describe('True, False or Unknown.'),
  reason: optional(text, 'The cause, in one word.'),
  message: optional(text, 'The cause, for people.'),
  observedGeneration: optional(int64, 'The generation that the condition was worked out from.'),
  lastTransitionTime: optional(time, 'When the condition last changed.'),
  lastProbeTime: optional(time, 'Never set.'),
});
export type Condition = z.infer<typeof condition>;

/** The status of a set that no controller has seen. Generations start at 1. */
export const UNOBSERVED_SET = {
  observedGeneration: 0,
  replicas: 0,
  currentReplicas: 0,
  readyReplicas: 0,
  availableReplicas: 0,
  updatedReplicas: 0,
} as const;
