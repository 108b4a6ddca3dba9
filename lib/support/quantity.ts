const PARTS = /^([+-]?)([0-9]*)(?:\.([0-9]*))?(?:([KMGTPE]i)|[eE]([+-]?0*[0-9]{1,2})|([numkMGTPE]?))$/;
const POWERS_OF_TEN: Record<string, number> = { n: -9, u: -6, m: -3, '': 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** A Kubernetes quantity in billionths, which is exact. Undefined if it is no quantity. */
export function nanosOf(quantity: unknown): bigint | undefined {
  const [, sign, whole = '', fraction = '', binary, exponent, decimal = ''] = PARTS.exec(String(quantity)) ?? [];
  if (whole + fraction === '') return undefined;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary ? 'KMGTPE'.indexOf(binary[0]!) + 1 : 0);
  const shift = 9 - fraction.length + (exponent ? Number(exponent) : POWERS_OF_TEN[decimal]!);
  const scale = 10n ** BigInt(Math.abs(shift));
  const nanos = shift >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === '-' ? -nanos : nanos;
}

/** `"0.5"` is `"500m"`, and `"1Gi"` is `"1024Mi"`. */
export function sameQuantity(a: unknown, b: unknown): boolean {
  return (nanosOf(a) ?? a) === (nanosOf(b) ?? b);
}

/** An absent quantity counts as zero. */
export function isLess(a: unknown, b: unknown): boolean {
  return (nanosOf(a) ?? 0n) < (nanosOf(b) ?? 0n);
}

/** Wider than what our CRDs take: Kubernetes also reads "Mi" and "." as zero. */
const LENIENT_PARTS = /^([+-]?[0-9]*(?:\.[0-9]*)?)(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?[0-9]+))?$/;
const POWERS_OF_1000 = 'num kMGTPE';

/** A quantity's approximate value, as the API server reads one in a pod. Undefined if it is none. */
export function amountOf(quantity: unknown): number | undefined {
  if (typeof quantity === 'number') return Number.isFinite(quantity) ? quantity : undefined;
  if (typeof quantity !== 'string' || quantity.trim() === '') return undefined;
  const [, digits, binary, decimal = ' ', exponent = 0] = LENIENT_PARTS.exec(quantity.trim()) ?? [];
  if (digits === undefined) return undefined;
  const scale = binary ? 1024 ** ('KMGTPE'.indexOf(binary) + 1) : 1000 ** (POWERS_OF_1000.indexOf(decimal) - 3);
  return (Number(digits) || 0) * scale * 10 ** Number(exponent);
}
