const QUANTITY = /^([+-]?)([0-9]*)(?:\.([0-9]*))?(?:([KMGTPE])i|[eE]([+-]?[0-9]+)|([numkMGTPE]?))$/;
const POWERS_OF_TEN: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
/** Exact arithmetic on a larger exponent could take seconds. */
const MAX_EXACT_EXPONENT = 99;

/** The value is `sign whole.fraction` × 1024^`powerOf1024` × 10^`exponent`. */
interface Quantity {
  readonly sign: string;
  readonly whole: string;
  readonly fraction: string;
  readonly powerOf1024: number;
  readonly exponent: number;
}

function parseQuantity(text: string): Quantity | undefined {
  const [match, sign = '', whole = '', fraction = '', binary, exponent, decimal = ''] = QUANTITY.exec(text) ?? [];
  if (!match) return undefined;
  const powerOf1024 = binary ? 'KMGTPE'.indexOf(binary) + 1 : 0;
  return { sign, whole, fraction, powerOf1024, exponent: Number(exponent ?? POWERS_OF_TEN[decimal] ?? 0) };
}

/** A Kubernetes quantity in billionths, which is exact. Undefined if it is no quantity. */
export function nanosOf(quantity: unknown): bigint | undefined {
  const parsed = parseQuantity(String(quantity));
  if (!parsed) return undefined;
  const { sign, whole, fraction, powerOf1024, exponent } = parsed;
  if (whole + fraction === '' || Math.abs(exponent) > MAX_EXACT_EXPONENT) return undefined;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(powerOf1024);
  const shift = 9 - fraction.length + exponent;
  const scale = 10n ** BigInt(Math.abs(shift));
  const nanos = shift >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === '-' ? -nanos : nanos;
}

/**
 * A quantity's approximate value, as the API server reads one in a pod. Undefined if it is none.
 * That accepts more than our CRDs do: Kubernetes reads "Mi" and "." as zero.
 */
export function amountOf(quantity: unknown): number | undefined {
  if (typeof quantity === 'number') return Number.isFinite(quantity) ? quantity : undefined;
  const parsed = typeof quantity === 'string' ? parseQuantity(quantity.trim()) : undefined;
  if (!parsed) return undefined;
  const { sign, whole, fraction, powerOf1024, exponent } = parsed;
  return Number(`${sign}0${whole}.${fraction}`) * 1024 ** powerOf1024 * 10 ** exponent;
}

/** `"0.5"` is `"500m"`, and `"1Gi"` is `"1024Mi"`. */
export function sameQuantity(a: unknown, b: unknown): boolean {
  return (nanosOf(a) ?? a) === (nanosOf(b) ?? b);
}

/** An absent quantity counts as zero. */
export function isLess(a: unknown, b: unknown): boolean {
  return (nanosOf(a) ?? 0n) < (nanosOf(b) ?? 0n);
}
